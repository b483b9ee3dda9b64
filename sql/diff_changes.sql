-- One row per document per way in which it differs.
create table changes as
with sides as (
    select * from shipped
    left join fates using (side, doc_id)
),

rewrites as (
    -- An input row that ships on both sides, under two ids, is one document.
    select a.doc_id as doc_id_a, b.doc_id as doc_id_b
    from (from sides where side = 'a' and is_rewritten) as a
    inner join (from sides where side = 'b' and is_rewritten) as b
        using (source, source_file, source_row)
),

old as (
    select sides.*, coalesce(doc_id_b, doc_id) as later_id
    from sides
    left join rewrites on doc_id = doc_id_a
    where side = 'a'
),

paired as (
    select
        a.doc_id as doc_id_a,
        coalesce(b.doc_id, a.doc_id) as doc_id,
        coalesce(b.source, a.source) as source,
        coalesce(b.source_file, a.source_file) as source_file,
        coalesce(b.source_row, a.source_row) as source_row,
        a.n_tokens as n_tokens_a,
        b.n_tokens as n_tokens_b,
        a.n_copies as n_copies_a,
        b.n_copies as n_copies_b,
        unnest(list_filter([
            case
                when b.doc_id is null then ['out', a.reason]
                when a.doc_id is null then ['in', b.reason]
                when a.doc_id <> b.doc_id then ['text', 'rewritten']
                when a.system_prompt is distinct from b.system_prompt then ['text', 'system_prompt']
                when a.n_tokens <> b.n_tokens then ['tokens', 'n_tokens']
                when a.n_trained_tokens is distinct from b.n_trained_tokens
                    then ['tokens', 'n_trained_tokens']
            end,
            if(a.added_digest <> b.added_digest, ['columns', 'values'], null),
            if(a.source <> b.source, ['source', 'from ' || a.source], null),
            if(a.split <> b.split, ['split', a.split || ' to ' || b.split], null),
            if(a.n_copies <> b.n_copies, ['copies', if(a.n_copies < b.n_copies, 'more', 'fewer')], null)
        ], lambda x: x is not null)) as difference
    from old as a
    full join (from sides where side = 'b') as b on later_id = b.doc_id
)

select
    doc_id,
    difference[1] as change,
    difference[2] as reason,
    * exclude (doc_id, difference)
from paired;
