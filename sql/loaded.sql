-- The rows of each source's last `curate load`, with their text and counts.
create temporary view loaded as
select
    documents.* replace (
        texts.system_prompt_id as system_prompt_id,
        texts.n_tokens as n_tokens,
        texts.n_trained_tokens as n_trained_tokens,
        texts.lost_cot_chars as lost_cot_chars
    ),
    texts.template_error,
    messages,
    tools
from documents
inner join origins.locators using (source, source_file, source_row)
inner join read_parquet($lists, hive_partitioning = false) as listed
    using (source, file_key, source_row)
inner join read_parquet($parts, filename = true, file_row_number = true, hive_partitioning = false)
    as texts
    on part = array_to_string(parse_path(texts.filename)[-2:], '/') and part_row = texts.file_row_number;
