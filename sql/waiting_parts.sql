-- The waiting candidates, by the stored part that holds their text.
select part, path, list(part_row order by part_row) as part_rows
from waiting
inner join parts using (part)
group by part, path
order by part;
