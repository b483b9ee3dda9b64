-- The documents over which the rarity of words is counted. Ids are hashes, so they order at random.
with drawn as (
    select distinct doc_id from facts
    where doc_id is not null
    order by doc_id
    limit $size
)

select file_key, source_row, byte_offset, n_bytes
from facts
semi join drawn using (doc_id)
qualify row_number() over (partition by doc_id order by source, source_file, source_row) = 1
order by all;
