-- For each stored part: which of its rows go to which place in which shard.
select
    part,
    sum(text_bytes)::bigint as text_bytes,
    list({'part_row': part_row, 'shard_id': shard_id, 'position': position}) as moves
from placements
group by part
order by part;
