-- For a screen's two configs. They stay empty if it has none.
create or replace table verdicts (
    doc_id varchar,
    source varchar,
    source_file varchar,
    source_row bigint,
    is_confirmed boolean,
    score double,
    is_complete boolean
);

create or replace table exclusions as from verdicts;
