-- For each document that only this side ships, what the other build did with it.
insert into fates by name
with lone as (
    select doc_id, source, source_file, source_row
    from shipped
    where side = $side and doc_id not in (select doc_id from shipped where side <> $side)
),

found as (
    -- Its own source knows best, even if a step or redaction gave the row another doc_id there.
    select
        lone.doc_id,
        other.outcome,
        if(lone.source = other.source, 1, 3) as distance,
        lone.source_file = other.source_file and lone.source_row = other.source_row as is_same_row
    from lone
    inner join $outcomes as other using (doc_id)
    union all
    select lone.doc_id, other.outcome, 2, true
    from lone
    semi join same_files using (source, source_file)
    inner join $outcomes as other using (source, source_file, source_row)
),

best as (
    select doc_id, outcome, distance
    from found
    qualify row_number() over (
        partition by doc_id order by distance, outcome = 'duplicate', not is_same_row, outcome
    ) = 1
)

select
    $side as side,
    doc_id,
    coalesce(distance = 2 and outcome = 'selected', false) as is_rewritten,
    if(is_rewritten, 'rewritten', coalesce(outcome, $fallback)) as reason
from lone
left join best using (doc_id);
