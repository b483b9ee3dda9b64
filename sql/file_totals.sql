-- One row per source per file that has rows. The digest changes with any row's conversation.
select
    source,
    source_file,
    count(*) as n_rows,
    format('{:032x}', bit_xor(md5_number(concat_ws(':', source_row, doc_id)))) as rows_digest
from facts
group by source, source_file;
