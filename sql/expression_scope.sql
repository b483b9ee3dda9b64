-- An empty table of the columns that a recipe's `where` and `order_by` may name.
create table expression_scope (
    source varchar,
    source_file varchar,
    source_row bigint,
    doc_id varchar,
    n_messages integer,
    n_user_turns integer,
    n_assistant_turns bigint,
    n_tools integer,
    n_tool_calls integer,
    has_system_prompt boolean,
    n_chars bigint,
    answer_chars bigint,
    cot_lengths_chars bigint[],
    cot_chars_total bigint,
    cot_chars_mean double,
    cot_chars_min bigint,
    cot_chars_max bigint,
    n_tokens bigint,
    n_trained_tokens bigint,
    system_prompt_id integer,
    vea_regex_hit boolean
);
