-- What `curate sql` sees after any run, written into the attached database `snapshot`.
create table snapshot.documents as
from documents;

create table snapshot.outcomes as
select
    outcome,
    meaning,
    row_number() over (order by outcome = 'selected', position)::integer as stage
from (
    select
        unnest($outcomes::varchar[]) as outcome,
        unnest($meanings::varchar[]) as meaning,
        generate_subscripts($outcomes::varchar[], 1) as position
)
order by stage;

create table snapshot.redactions as
select source, source_file, source_row, doc_id, entry.key as kind, entry.value as n_removed
from (select *, unnest(map_entries(redactions)) as entry from facts);

create table snapshot.near_duplicates as
select source, source_file, near_duplicates.* exclude (source, file_key, likeness)
from near_duplicates
inner join files using (source, file_key)
semi join (select * from documents where outcome = 'near_duplicate')
    using (source, source_file, source_row);

-- Where the text is: in the stored parts for measured rows, and in its file for every row.
create table snapshot.text_locations (
    source varchar, source_file varchar, source_row bigint, part varchar, part_row bigint
);

create schema snapshot.origins;

create table snapshot.origins.sources as
from source_origins;

create table snapshot.origins.files as
select distinct on (file_key) * from file_origins;

create table snapshot.origins.locators as
select source, source_file, source_row, file_key, byte_offset, n_bytes
from facts;
