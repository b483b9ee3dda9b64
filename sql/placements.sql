-- One row per config per document: its shard, and its place in the config.
create or replace table placements as
with selected as (
    select * from decided
    where outcome = 'selected'
),

ordered as (
    select *, source as config, rank as position, null as excluded_by
    from selected
    union all
    select *, 'default', row_number() over (order by md5($seed || ':' || doc_id), doc_id), null
    from selected
    union all
    select
        decided.*,
        screen || '_excluded',
        row_number() over (partition by screen order by source_position, source_file, source_row),
        screen
    from decided
    inner join screenings using (source, source_file, source_row)
    inner join sources using (source)
    where status = 'screened_out'
),

sized as (
    select
        *,
        sum(text_bytes) over (partition by config) as config_bytes,
        sum(text_bytes) over (partition by config order by position) - text_bytes as bytes_before,
        (config_bytes + $shard_bytes - 1) // $shard_bytes as n_shares
    from ordered
)

-- A config's shards hold equal shares of its bytes.
select
    * exclude (config_bytes, bytes_before, n_shares),
    dense_rank() over (order by config, bytes_before * n_shares // config_bytes) as shard_id
from sized
order by shard_id, position;
