-- How many distinct chunks failed for each cause. A null cause counts those with a verdict.
select failure, count(*) as n_chunks
from verdicts
semi join (select screen, chunk_key from chunks where part <> $ignored_part) using (screen, chunk_key)
where screen = $screen
group by failure
order by failure;
