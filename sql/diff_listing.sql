-- The file that `curate diff --out` writes.
select * from changes
order by source, source_file, source_row, change, doc_id;
