-- One row per row of a shard: where its text is stored, and which place it takes.
create or replace table moves as
select
    dense_rank() over (order by part) - 1 as part_number, part_row, shard_id, position
from placements
order by part_number;

-- The parts in that order.
select path, sum(text_bytes)::bigint as text_bytes
from placements
inner join parts using (part)
group by part, path
order by part;
