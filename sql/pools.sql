-- One row per source: what it holds, what it gave, and where the budget cut it.
create view pools as
select
    source,
    count(outcome) as n_rows,
    count(rank) as n_ranked,
    count(*) filter (outcome = 'selected') as n_selected,
    coalesce(sum(n_tokens * n_copies), 0)::bigint as selected_tokens,
    target,
    budget_unit,
    max(rank) filter (outcome = 'selected') as last_rank,
    quantile_disc(cot_chars_max, 0.5) filter (rank is not null) as median_cot_chars,
    max(cot_chars_max) filter (outcome = 'selected') as selected_cot_chars_max
from sources
left join (
    select source, outcome, rank, n_tokens, n_copies, cot_chars_max from documents
) using (source)
group by source, source_position, target, budget_unit
order by source_position;
