-- One row per row of a shard: where its text is stored, and which place it takes.
create or replace table moves as
select
    dense_rank() over (order by part_id) - 1 as part_number, part_row, shard_id, position
from placements
order by part_number;

-- The parts in that order.
select part, sum(text_bytes)::bigint as text_bytes
from placements
inner join stored_parts using (part_id)
group by part_id, part
order by part_id;
