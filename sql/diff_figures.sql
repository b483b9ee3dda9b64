-- The size and the reasoning length of each source, and of the whole mix, on each side.
select
    side,
    coalesce(source, 'default') as name,
    sum(n_copies) as n_documents,
    sum(n_tokens * n_copies) as n_tokens,
    sum(n_trained_tokens * n_copies) as n_trained_tokens,
    avg(reasoning_chars)::bigint as reasoning_mean,
    median(reasoning_chars)::bigint as reasoning_median,
    max(reasoning_chars) as reasoning_max
from shipped
group by grouping sets ((side, source), (side));
