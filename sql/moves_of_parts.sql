select part_id - $start as part_index, part_row, shard_id, position
from moves
where part_id >= $start and part_id < $stop;
