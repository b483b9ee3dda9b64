-- The waiting candidates, by the stored part that holds their text.
select part, list(part_row order by part_row) as part_rows
from waiting
group by part
order by part;
