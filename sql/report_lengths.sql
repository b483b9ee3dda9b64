-- Each source's pool in logarithmic bins, on two axes. A row whose tokens were never counted gets
-- an estimate, from the tokens per character of its source's counted rows, or else of all.
with ranked as not materialized (
    select source, outcome, n_chars, n_tokens, coalesce(cot_chars_max, 0) as reasoning
    from decided
    where rank is not null and outcome <> 'duplicate'
),

yields as (
    select
        source,
        coalesce(
            sum(n_tokens) / nullif(sum(n_chars), 0),
            sum(sum(n_tokens)) over () / nullif(sum(sum(n_chars)) over (), 0)
        ) as tokens_per_char
    from sources
    left join (from ranked where n_tokens is not null) using (source)
    group by source
),

lengths as (
    select source, outcome, 'reasoning' as axis, reasoning as length, false as is_estimate
    from ranked
    union all
    select
        source,
        outcome,
        'tokens',
        coalesce(n_tokens, ceil(n_chars * tokens_per_char)::bigint),
        n_tokens is null
    from ranked
    inner join yields using (source)
)

select
    source,
    axis,
    if(length = 0, null, floor(log10(greatest(length, 1)) * $bins_per_decade)::integer) as bin,
    outcome,
    is_estimate,
    count(*) as n_rows,
    min(length) as shortest,
    max(length) as longest
from lengths
where length is not null
group by all;
