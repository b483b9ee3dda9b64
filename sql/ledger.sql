-- outcomes.parquet: one row per source per input record. It has no `detail`, which quotes text.
select source, source_file, source_row, doc_id, outcome
from decided
inner join sources using (source)
order by source_position, source_file, source_row;
