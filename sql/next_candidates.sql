-- The pending rows that should fill each source's target, going by what its measured rows yielded
-- for their size. `reach` grows each round, so a poor estimate costs few rounds.
insert into wanted
with before_cut as (
    select
        source,
        turn,
        amount,
        selection.outcome,
        selection.outcome in ('selected', 'waiting') as is_taken,
        file_key,
        source_row,
        byte_offset,
        n_bytes,
        cap_key,
        target,
        if(budget_unit = 'rows', 1, n_chars) as size,
        if(budget_unit = 'rows', 1, $tokens_per_char) as guessed_yield,
        $spare_tokens / if(budget_unit = 'rows', 1000, 1) as spare
    from selection
    inner join pool using (source, rank)
    inner join sources using (source)
    where is_before_cut
),

yielded as (
    select
        source,
        -- The first guess keeps a little weight, so a run of drops does not fetch the whole pool.
        max(target) / 50 as guess,
        (coalesce(sum(amount) filter (is_taken), 0) + guess) / (
            coalesce(sum(size) filter (outcome <> 'pending'), 0) + guess / max(guessed_yield)
        ) as yield,
        min(turn) filter (outcome = 'pending') as first_turn
    from before_cut
    group by source
    having first_turn is not null
),

expected as (
    select
        *,
        case
            when is_taken then amount
            when outcome = 'pending' then size * yield
            else 0
        end as expected_amount,
        sum(expected_amount) over (partition by source order by turn rows unbounded preceding)
        - expected_amount as amount_before
    from before_cut
    inner join yielded using (source)
),

chosen as (
    select source, file_key, source_row, byte_offset, n_bytes, cap_key
    from expected
    where outcome = 'pending' and (
        turn = first_turn
        or coalesce(amount_before < target + $reach::double * (target / 50 + spare), true)
    )
)

select source, file_key, source_row, byte_offset, n_bytes
from chosen
union all
-- The rows that would take their places in a capped group.
select source, file_key, source_row, byte_offset, n_bytes
from selection
inner join pool using (source, rank)
semi join chosen using (source, cap_key)
where selection.outcome = 'over_cap' and part is null
qualify row_number() over (partition by source, cap_key order by rank) < $reach::double;
