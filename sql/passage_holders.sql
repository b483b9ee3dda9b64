-- The candidates that a screen has cleared and that a passage could still exclude, by stored part.
-- A passage holds a hit of the router, so whatever holds the passage was routed too.
select path, list(distinct part_row order by part_row) as part_rows
from routed
semi join (select * from selection where is_before_cut) using (source, part, part_row)
inner join parts using (part)
where screen = $screen and status = 'cleared'
group by path
order by path;
