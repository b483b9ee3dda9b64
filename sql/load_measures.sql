-- Notes where stored parts hold the wanted rows.
insert into stored
select
    file_key,
    source_row,
    array_to_string(parse_path(filename)[-2:], '/'),
    file_row_number,
    n_tokens
from read_parquet($parts, filename = true, file_row_number = true, hive_partitioning = false)
semi join wanted using (file_key, source_row);
