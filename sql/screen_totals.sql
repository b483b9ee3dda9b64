-- One row per source: what a screen did with the documents that reached it: those that it
-- judged, and those that no other rule and no budget dropped.
with examined as (
    select
        decided.source,
        status,
        chunks_expected,
        chunks_scored
    from decided
    left join (select * from screenings where screen = $screen) using (source, source_file, source_row)
    where decided.part is not null
        and decided.outcome <> 'duplicate'
        and (
            decided.outcome in ('selected', 'screened_out', 'unjudged')
            or chunks_expected is not null
        )
        and status is distinct from 'waiting'
)

select
    source,
    count(examined.source) as n_examined,
    count(status) as n_routed,
    count(*) filter (status = 'cleared') as n_cleared,
    count(*) filter (status = 'screened_out') as n_excluded,
    count(*) filter (status = 'unjudged') as n_unjudged,
    coalesce(sum(chunks_expected), 0) as n_chunks,
    coalesce(sum(chunks_expected - chunks_scored), 0) as n_chunks_unanswered
from sources
left join examined using (source)
group by source, source_position
order by source_position;
