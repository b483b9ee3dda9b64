-- The rows of a source to load: all that hold a conversation, or those with the lowest draws.
create or replace table wanted as
select file_key, source_row, byte_offset, n_bytes
from curate.documents
inner join curate.origins.locators using (source, source_file, source_row)
where source = $source and doc_id is not null
order by draw, source_file, source_row
limit $sample;

create or replace table stored (
    file_key varchar, source_row bigint, part varchar, part_row bigint, n_tokens bigint
);
