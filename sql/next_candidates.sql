-- The pending rows that should fill a source's budget, going by the tokens that its measured
-- rows yielded per character. `reach` grows each round, so a poor estimate costs few rounds.
with before_cut as (
    select
        selection.*,
        selection.outcome in ('selected', 'waiting') as is_taken,
        file_key,
        source_row,
        byte_offset,
        n_bytes,
        n_chars,
        budget_tokens
    from selection
    inner join pool using (source, rank)
    inner join sources using (source)
    where source = $source and is_before_cut
),

yielded as (
    select
        -- The first guess keeps a little weight, so a run of drops does not fetch the whole pool.
        max(budget_tokens) / 50 as guess_tokens,
        (coalesce(sum(n_tokens) filter (is_taken), 0) + guess_tokens) / (
            coalesce(sum(n_chars) filter (outcome <> 'pending'), 0)
            + guess_tokens / $tokens_per_char
        ) as tokens_per_char
    from before_cut
),

expected as (
    select
        *,
        case
            when is_taken then n_tokens
            when outcome = 'pending' then n_chars * tokens_per_char
            else 0
        end as expected_tokens,
        sum(expected_tokens) over (order by rank) - expected_tokens as tokens_before
    from before_cut
    cross join yielded
)

select file_key, source_row, byte_offset, n_bytes
from expected
where outcome = 'pending'
    and coalesce(
        tokens_before < budget_tokens + $reach::double * (budget_tokens / 50 + $spare_tokens), true
    );
