-- For each source, the most that the row which crossed its budget can have added. A config is in
-- the order of taking, so that row ends one of its splits. With strata it may be any row.
with amounts as (
    select
        config,
        split,
        file,
        file_row,
        case budget_unit
            when 'tokens' then n_tokens
            when 'trained tokens' then n_trained_tokens
            else 1
        end as amount
    from shipped
    inner join sources on config = sources.source
),

by_split as (
    select config, max(amount) as largest, arg_max(amount, (file, file_row)) as latest
    from amounts
    group by config, split
)

select config, max(if(list_contains($stratified::varchar[], config), largest, latest))
from by_split
group by config;
