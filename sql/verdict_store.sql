-- The verdict store. One row per question per chunk: `question_key` stands for the rubric, the
-- model and its settings, and `chunk_key` is the first half of the SHA-256 of the text.
create table verdicts (
    question_key varchar not null,
    chunk_key uuid not null,
    probability double not null,
    reasoning varchar,
    quote varchar,
    screen varchar,
    model varchar,
    judged_at timestamptz
);

create table curate_format as
select $format_version::integer as version;
