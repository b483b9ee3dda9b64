-- One row per source: what a screen did with the documents that reached its router.
with examined as (
    select source, count(*) as n_examined
    from decided
    where part is not null and outcome <> 'duplicate'
    group by source
),

statuses as (
    select
        source,
        count(*) as n_routed,
        count(*) filter (status = 'cleared') as n_cleared,
        count(*) filter (status = 'screened_out') as n_excluded,
        count(*) filter (status = 'unjudged' and outcome = 'unjudged') as n_unjudged,
        sum(chunks_expected) as n_chunks,
        sum(chunks_expected - chunks_scored) as n_chunks_unanswered
    from screenings
    where screen = $screen
    group by source
)

select source, coalesce(columns('^n_'), 0)::bigint
from sources
left join examined using (source)
left join statuses using (source)
order by source_position;
