-- One row per chunk of the waiting candidates. They are counted before the judge is asked.
create or replace table new_chunks as
select
    part,
    part_row,
    chunk_index,
    left(sha256(text), 32)::uuid as chunk_key,
    file_index::integer as file,
    file_row_number as file_row
from read_parquet($files, file_row_number = true, hive_partitioning = false);

insert into chunks by name
select $screen as screen, * exclude (file, file_row) from new_chunks;
