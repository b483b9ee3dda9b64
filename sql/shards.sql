-- One row per shard to write, the largest first.
select
    shard_id,
    config,
    excluded_by,
    format(
        '{}/train-{:05}-of-{:05}.parquet',
        config,
        row_number() over (partition by config order by shard_id) - 1,
        count(*) over (partition by config)
    ) as path,
    count(*) as n_rows,
    sum(text_bytes) as text_bytes
from placements
group by shard_id, config, excluded_by
order by text_bytes desc, shard_id;
