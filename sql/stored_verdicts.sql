-- Takes from the store the verdicts that the new chunks lack. Of two, the earlier counts.
insert into verdicts by name
with wanted as (
    select chunk_key from new_chunks
    except
    select chunk_key from verdicts
    where screen = $screen
)

select $screen as screen, chunk_key, probability, reasoning, quote
from store.verdicts as stored
semi join wanted using (chunk_key)
where question_key = $question_key
qualify row_number() over (partition by chunk_key order by stored.rowid) = 1;
