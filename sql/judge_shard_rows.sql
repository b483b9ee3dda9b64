-- A screen's rows of `judge_rows`, in order.
select judge_rows.* exclude (screen)
from judge_rows
inner join sources using (source)
where screen = $screen
order by source_position, source_file, source_row;
