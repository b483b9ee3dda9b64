-- One row per source: what its rows in `default` come to, under the manifest's names.
select
    count(file) as n_documents,
    coalesce(sum(n_tokens), 0) as n_tokens,
    sum(n_trained_tokens) as n_trained_tokens,
    count(*) filter (copy_index > 0) as n_repeats,
    coalesce(sum(n_tokens) filter (copy_index > 0), 0) as n_repeated_tokens,
    coalesce(histogram(system_prompt_id) filter (copy_index = 0), map {}) as system_prompts,
    coalesce(sum(list_sum(cot_lengths_chars)) filter (copy_index = 0), 0) as cot_chars,
    max(cot_chars_max) as cot_chars_max,
    coalesce(sum(lost_cot_chars), 0) as lost_cot_chars,
    count(*) filter (lost_cot_chars > 0) as n_losing_reasoning,
    count(*) filter (copy_index = 0 and lost_cot_chars is null) as n_unrendered
from sources
left join mix using (source)
group by source_position
order by source_position;
