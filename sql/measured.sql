-- Adds stored parts to `measured`, for each source that reads their files by their method.
-- `part` and `part_row` say where a row's text is. A part is a number, as millions of rows repeat it.
insert into parts
select (select count(*) from parts) + row_number() over (), path
from (select unnest($plain_paths::varchar[]) as path);

insert into measured by name
select
    source,
    file_key,
    source_row,
    part,
    file_row_number as part_row,
    n_bytes as text_bytes,
    system_prompt_id,
    forbidden_name,
    control_token,
    benchmark_item,
    routes,
    if($is_routing, 'vea' in [route.screen for route in routes], null) as vea_regex_hit,
    template_error,
    n_tokens,
    n_trained_tokens,
    lost_cot_chars
from read_parquet($paths, filename = true, file_row_number = true, hive_partitioning = false)
inner join (select *, parse_path(path)[-2] as method_key from parts) on path = filename
inner join (files inner join methods using (source)) using (file_key, method_key);
