-- Writes where a source's loaded rows are, and gives their totals.
copy (
    select $source as source, file_key, source_row, part, part_row from stored
) to $path (format parquet);

select count(*), coalesce(sum(n_tokens), 0), count(*) - count(n_tokens)
from stored;
