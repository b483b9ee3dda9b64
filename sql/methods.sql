-- One row per source: the key of the settings by which its candidates are measured.
create or replace table methods as
select
    unnest($sources::varchar[]) as source,
    unnest($keys::varchar[]) as method_key;
