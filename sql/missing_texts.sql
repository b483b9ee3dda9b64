-- The text of each missing chunk.
select chunk_key::varchar, text
from read_parquet($files, hive_partitioning = false)
inner join missing_chunks using (part, part_row, chunk_index);
