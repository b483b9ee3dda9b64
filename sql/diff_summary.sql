-- How many documents of each source changed in each way.
select
    source,
    change,
    reason,
    count(*) as n_documents,
    coalesce(sum(n_tokens_a * n_copies_a), 0) as n_tokens_a,
    coalesce(sum(n_tokens_b * n_copies_b), 0) as n_tokens_b
from changes
group by source, change, reason
order by
    list_position($names::varchar[], source),
    list_position(['out', 'in', 'source', 'split', 'text', 'tokens', 'columns', 'copies'], change),
    n_documents desc,
    reason;
