-- One row per distinct text that the judge must be asked about, with one place where it is.
create or replace table missing_chunks as
select chunk_key, min({'file': file, 'file_row': file_row}) as place
from new_chunks
anti join (select chunk_key from verdicts where screen = $screen) using (chunk_key)
group by chunk_key;

select count(*) from missing_chunks;
