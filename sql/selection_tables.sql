-- Empty tables that the files of the same names fill. measured.sql also fills `parts`.
create table parts (part integer, path varchar);

create table measured (
    source varchar,
    file_key varchar,
    source_row bigint,
    part integer,
    part_row bigint,
    text_bytes bigint,
    system_prompt_id integer,
    forbidden_name varchar,
    control_token varchar,
    benchmark_item varchar,
    routes struct(screen varchar, phrase varchar)[],
    vea_regex_hit boolean,
    template_error varchar,
    n_tokens bigint,
    n_trained_tokens bigint,
    lost_cot_chars bigint
);

create table pool (
    source varchar,
    file_key varchar,
    source_row bigint,
    byte_offset bigint,
    n_bytes bigint,
    doc_id varchar,
    n_chars bigint,
    cap_key varchar,
    stratum varchar,
    split_hash varchar,
    split varchar,
    rank bigint,
    outcome varchar,
    detail varchar
);

create table selection (
    source varchar,
    rank bigint,
    turn bigint,
    outcome varchar,
    detail varchar,
    is_before_cut boolean,
    is_unscreened boolean,
    amount bigint,
    waits_for varchar,
    part integer,
    part_row bigint
);

create table suppressed (source varchar, rank bigint, earlier_source varchar);

-- The rows to measure next, from next_candidates.sql and unmeasured_pool.sql.
create table wanted (
    source varchar, file_key varchar, source_row bigint, byte_offset bigint, n_bytes bigint
);
