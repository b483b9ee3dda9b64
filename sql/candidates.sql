-- The text of the documents that were measured, as it ships. It stays in the workspace's parts.
create temporary view candidates as
select documents.*, messages, tools
from documents
inner join text_locations using (source, source_file, source_row)
inner join read_parquet($parts, filename = true, file_row_number = true, hive_partitioning = false)
    on part = array_to_string(parse_path(filename)[-2:], '/') and part_row = file_row_number;
