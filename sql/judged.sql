-- One row per candidate that a screen has read. Its score is that of its highest chunk.
insert into judged by name
select
    $screen as screen,
    part,
    part_row,
    count(chunk_index) as chunks_expected,
    count(probability) as chunks_scored,
    max(probability) as score,
    min(failure) as failure
from waiting
left join new_chunks using (part, part_row)
left join (select * from verdicts where screen = $screen) using (chunk_key)
group by part, part_row;
