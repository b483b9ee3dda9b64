-- One row per ranked record. A source's rows are taken in turn until their amounts reach its
-- target. A row that is `pending` lies before the cut and is still to be measured. One that is
-- `waiting` is still to be judged, and keeps its place until then.
create or replace table selection as
with stopped as (
    -- A screen that has decided against a row spares the others the work.
    select source, file_key, source_row, screen, has_judge, status, status_detail
    from routed
    where status <> 'cleared'
    qualify row_number() over (
        partition by source, file_key, source_row order by status = 'waiting', screen_position
    ) = 1
),

checked as (
    select
        source_position,
        target,
        cap,
        rank,
        cap_key,
        stratum,
        screen,
        part,
        part_row,
        case budget_unit
            when 'tokens' then n_tokens
            when 'trained tokens' then n_trained_tokens
            else 1
        end as amount,
        case
            when earlier_source is not null then 'duplicate'
            when part is null then 'pending'
            when forbidden_name is not null then 'identity'
            when control_token is not null then 'control_token'
            when benchmark_item is not null then 'contaminated'
            when not has_judge then 'unjudged'
            when template_error is not null then 'template_error'
            when n_tokens > $max_tokens then 'too_long'
            else coalesce(status, if(likeness is null, 'selected', 'near_duplicate'))
        end as verdict,
        case verdict
            when 'duplicate' then 'selected in ' || earlier_source
            when 'identity' then format('holds "{}"', forbidden_name)
            when 'control_token' then format('holds "{}"', control_token)
            when 'contaminated' then benchmark_item
            when 'template_error' then template_error
            when 'too_long' then format('{} tokens; the limit is {}', n_tokens, $max_tokens)
            when 'near_duplicate' then likeness
            else status_detail
        end as reason,
        verdict in ('selected', 'waiting') as is_taken,
        verdict in ('selected', 'waiting', 'screened_out', 'unjudged', 'near_duplicate')
        and n_tokens <= $max_tokens as passes_rules
    from pool
    inner join sources using (source)
    left join suppressed using (source, rank)
    left join measured using (source, file_key, source_row)
    left join near_duplicates using (source, file_key, source_row)
    left join stopped using (source, file_key, source_row)
    where rank is not null
),

capped as (
    -- A pending row holds its group's place, so that the rows behind it need not be measured.
    select source_position, rank, 'over_cap' as cap_outcome
    from checked
    where cap_key is not null and verdict <> 'duplicate'
    qualify count(*) filter (is_taken or verdict = 'pending') over (
        partition by source_position, cap_key
        order by rank rows between unbounded preceding and 1 preceding
    ) >= cap
),

unscreened_cuts as (
    select source_position, min(rank) as last_rank
    from (
        select source_position, rank from checked
        where stratum is not null and passes_rules
        qualify sum(amount) over (partition by source_position order by rank) >= target
    )
    group by source_position
),

tiers as (
    -- Up to the unscreened cut; then what refills a stratum to its amount there; then the rest.
    select
        source_position,
        rank,
        coalesce(rank <= last_rank, true) as is_early,
        is_early and passes_rules as is_unscreened,
        case
            when is_early then 0
            when coalesce(sum(amount) filter (is_taken) over (
                of_stratum order by rank rows between unbounded preceding and 1 preceding
            ), 0) < sum(amount) filter (is_unscreened) over of_stratum then 1
            else 2
        end as tier
    from checked
    left join unscreened_cuts using (source_position)
    where stratum is not null
    window of_stratum as (partition by source_position, stratum)
),

queued as (
    select *, rank + (coalesce(tier, 0)::bigint << 40) as turn
    from checked
    left join capped using (source_position, rank)
    left join tiers using (source_position, rank)
),

cuts as (
    -- The row that crosses the target. There is none while the target is unmet.
    select source_position, min(turn) as last_turn
    from (
        select source_position, turn from queued
        where is_taken and cap_outcome is null and target is not null
        qualify sum(amount) over (partition by source_position order by turn) >= target
    )
    group by source_position
),

placed as (
    select
        *,
        if(turn > last_turn and verdict <> 'duplicate', 'over_budget', cap_outcome) as passed_as
    from queued
    left join cuts using (source_position)
)

select
    source,
    rank,
    turn,
    passed_as is null and verdict <> 'duplicate' as is_before_cut,
    is_unscreened,
    coalesce(passed_as, verdict) as outcome,
    case
        when passed_as is null then reason
        when passed_as = 'over_cap' then format('the group {} is full', left(cap_key, 100))
    end as detail,
    amount,
    if(outcome = 'waiting', screen, null) as waits_for,
    part,
    part_row
from placed
inner join sources using (source_position);
