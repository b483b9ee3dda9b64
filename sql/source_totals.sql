-- One row per source: what it gave, and what it could have given.
select
    source,
    count(outcome) as n_rows,
    coalesce(histogram(outcome), map {}) as outcomes,
    coalesce(histogram(system_prompt_id) filter (outcome = 'selected'), map {}) as system_prompts,
    coalesce(sum(n_tokens * n_copies), 0) as selected_tokens,
    sum(n_trained_tokens * n_copies) filter (outcome = 'selected') as n_trained_tokens,
    coalesce(sum(n_copies - 1) filter (n_copies > 1), 0) as n_repeats,
    coalesce(sum(n_tokens * (n_copies - 1)) filter (n_copies > 1), 0) as n_repeated_tokens,
    coalesce(target - budget, 0) as spilled_in,
    spilled_out,
    coalesce(sum(cot_chars_total) filter (outcome = 'selected'), 0) as cot_chars,
    coalesce(sum(lost_cot_chars) filter (outcome = 'selected'), 0) as lost_cot_chars,
    count(*) filter (outcome = 'selected' and lost_cot_chars > 0) as n_losing_reasoning,
    max(cot_chars_max) filter (outcome = 'selected') as cot_chars_max,
    -- Rows past the cut are assumed to yield as many tokens per character as those before it.
    coalesce(round(
        (selected_tokens - n_repeated_tokens) * sum(n_chars) filter (outcome = 'over_budget')
        / sum(n_chars) filter (rank is not null and outcome not in ('over_budget', 'duplicate'))
    ), 0)::bigint as estimated_tokens_left
from sources
left join decided using (source)
group by source, source_position, target, budget, spilled_out
order by source_position;
