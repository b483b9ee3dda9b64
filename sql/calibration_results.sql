-- One row per calibration example, in order.
select max(probability) as score, min(failure) as failure
from chunks
inner join verdicts using (screen, chunk_key)
where screen = $screen and part = $part
group by part_row
order by part_row;
