select part_number - $start as part_index, part_row, shard_id, position
from moves
where part_number >= $start and part_number < $stop;
