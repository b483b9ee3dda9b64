-- One row per config per copy of a document: its shard, and its place in the config. Rows are
-- sorted several times, so their facts join them last.
create or replace table placements as
with selected as (
    select
        rowid as document,
        source,
        doc_id,
        rank,
        split,
        text_bytes,
        unnest(range(n_copies))::integer as copy_index
    from decided
    where outcome = 'selected'
),

ordered as (
    select
        document,
        split,
        text_bytes,
        copy_index,
        source as config,
        (copy_index::bigint << 40) + rank as position,
        null as excluded_by
    from selected
    union all
    select
        document,
        split,
        text_bytes,
        copy_index,
        'default',
        row_number() over (
            order by md5(concat_ws(':', $seed, doc_id, nullif(copy_index, 0))), doc_id
        ),
        null
    from selected
    union all
    select
        decided.rowid,
        'train',
        text_bytes,
        0,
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
        sum(text_bytes) over (partition by config, split) as all_bytes,
        sum(text_bytes) over (partition by config, split order by position) - text_bytes
            as bytes_before,
        (all_bytes + $shard_bytes - 1) // $shard_bytes as n_shares
    from ordered
),

sharded as (
    -- A split's shards hold equal shares of its bytes.
    select
        * exclude (all_bytes, bytes_before, n_shares),
        dense_rank() over (order by config, split, bytes_before * n_shares // all_bytes) as shard_id
    from sized
)

select
    sharded.* exclude (document),
    doc_id,
    source,
    source_file,
    source_row,
    n_tokens,
    n_trained_tokens,
    cot_lengths_chars,
    cot_chars_total,
    cot_chars_mean,
    cot_chars_min,
    cot_chars_max,
    system_prompt_id,
    vea_regex_hit,
    split_hash,
    carried,
    part,
    part_row
from sharded
inner join decided on document = decided.rowid
order by shard_id;
