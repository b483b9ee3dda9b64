-- One row per row of `texts`, in order: the first forbidden name and control token.
with fields as (
    select
        flatten(list_transform(messages, lambda m: coalesce(m.tool_calls, []))) as calls,
        coalesce(tools, []) as declared,
        messages
    from texts
),

joined as (
    select
        array_to_string(list_transform(messages, lambda m: m.reasoning_content), chr(0)) as traces,
        -- Escapes are blanked, or the n of "\nOpenAI" would hide the start of the word.
        regexp_replace(
            array_to_string(
                list_transform(calls, lambda c: c.function.arguments)
                || list_transform(declared, lambda t: t.function.parameters)
                || [m.content for m in messages if m.role = 'tool' and contains(m.content, '\')],
                chr(0)
            ),
            '\\u[0-9a-fA-F]{4}|\\.', chr(0), 'g'
        ) as json_texts,
        array_to_string(
            list_transform(messages, lambda m: concat_ws(chr(0), m.content, m.name, m.tool_call_id))
            || list_transform(calls, lambda c: concat_ws(chr(0), c.id, c.function.name))
            || list_transform(
                declared, lambda t: concat_ws(chr(0), t.function.name, t.function.description)
            ),
            chr(0)
        ) as plain_texts,
        concat_ws(chr(0), plain_texts, traces, json_texts) as everything
    from fields
)

select
    nullif(regexp_extract(everything, $name_pattern), '') as forbidden_name,
    nullif(regexp_extract(everything, $token_pattern), '') as control_token
from joined;
