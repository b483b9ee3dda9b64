-- About 500 kB of sound rows, spread over the sources. Ids are hashes, so they order at random.
-- Only the start of each file is drawn on, as a compressed one has to be read up to a row.
with early as (
    select source, doc_id, file_key, source_row, byte_offset, n_bytes
    from facts
    where read_outcome is null and rule_outcome is null and source_row <= 500 and n_bytes < 200_000
),

spread as (
    select *, row_number() over (partition by source order by doc_id) as turn
    from early
),

sample as (
    select distinct file_key, source_row, byte_offset, n_bytes
    from spread
    qualify sum(n_bytes) over (order by turn, source) <= 500_000
)

select file_key, list([source_row, byte_offset, n_bytes] order by source_row) as locators
from sample
group by file_key;
