-- One row per row of a shard: where its text is stored, and which place it takes.
create or replace table stored_parts as
select part, row_number() over (order by part) - 1 as part_id, sum(text_bytes)::bigint as text_bytes
from placements
group by part;

create or replace table moves as
select part_id, part_row, shard_id, position
from placements
inner join stored_parts using (part)
order by part_id;

select part, text_bytes
from stored_parts
order by part_id;
