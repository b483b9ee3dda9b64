-- A few selected documents of each source. Ids are hashes, so the lowest are a random sample.
select part, part_row, n_tokens, n_trained_tokens
from selection
inner join pool using (source, rank)
inner join measured using (source, file_key, source_row, n_tokens)
where selection.outcome = 'selected'
qualify row_number() over (partition by source order by selection.doc_id) <= $rows_per_source;
