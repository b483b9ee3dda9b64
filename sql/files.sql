-- One row per source per file. Sources that read a file alike share its key, and so its scan.
create or replace table files as
select
    unnest($sources::varchar[]) as source,
    unnest($names::varchar[]) as source_file,
    unnest($keys::varchar[]) as file_key;
