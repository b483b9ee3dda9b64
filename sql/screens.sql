-- One row per screen, in recipe order, and the empty tables that judging fills. A candidate is
-- known by where its text is, `part` and `part_row`, so sources that share it share its verdicts.
create table screens as
select
    unnest($names::varchar[]) as screen,
    generate_subscripts($names::varchar[], 1) as screen_position,
    unnest($thresholds::double[]) as threshold,
    $has_judge as has_judge;

create table chunks (
    screen varchar, part integer, part_row bigint, chunk_index bigint, chunk_key uuid
);

-- A row has a probability or a failure. Failures are not stored, so the next build asks again.
create table verdicts (
    screen varchar,
    chunk_key uuid,
    probability double,
    reasoning varchar,
    quote varchar,
    failure varchar
);

-- The candidates that hold a passage which the judge confirmed in another document.
create table passage_copies (screen varchar, part integer, part_row bigint, confirmed_in varchar);

create table judged (
    screen varchar,
    part integer,
    part_row bigint,
    chunks_expected bigint,
    chunks_scored bigint,
    score double,
    failure varchar
);
