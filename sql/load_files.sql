-- The files that still have to be read.
select file_key, origin
from curate.origins.files
semi join (select * from wanted anti join stored using (file_key, source_row)) using (file_key);
