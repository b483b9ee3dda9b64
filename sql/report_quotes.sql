-- The judge's words on some documents of SCREEN_excluded, which publishes them too. Sources take
-- turns, and `doc_id` is a hash, so the choice favours neither high scores nor low ones.
with explained as (
    select source, source_file, source_row, doc_id, probability, reasoning, quote
    from chunk_verdicts
    semi join (from placements where excluded_by = $screen) using (source, source_file, source_row)
    where screen = $screen and is_positive and coalesce(quote, reasoning) is not null
    qualify row_number() over (
        partition by doc_id order by quote is null, probability desc, chunk_index, source
    ) = 1
)

select source, doc_id, probability, reasoning, quote
from explained
order by quote is null, row_number() over (partition by source order by quote is null, doc_id), doc_id
limit $n_quotes;
