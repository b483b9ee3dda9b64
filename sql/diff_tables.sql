-- Empty tables that diff_shipped.sql and diff_fates.sql fill. `side` is 'a' or 'b'.
create table shipped (
    side varchar,
    doc_id varchar,
    source varchar,
    source_file varchar,
    source_row bigint,
    split varchar,
    n_copies bigint,
    n_tokens bigint,
    n_trained_tokens bigint,
    reasoning_chars bigint,
    system_prompt varchar,
    added_digest varchar
);

create table fates (side varchar, doc_id varchar, reason varchar, is_rewritten boolean);

-- The input files in which a row's number means the same record on both sides.
create table same_files as
select unnest($sources::varchar[]) as source, unnest($files::varchar[]) as source_file;
