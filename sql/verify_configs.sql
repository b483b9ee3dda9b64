-- Rows that `default` and their source's config do not hold alike.
with keyed as (
    select
        file,
        file_row,
        doc_id,
        split,
        copy_index,
        text_digest,
        columns_digest,
        config = 'default' as is_default,
        if(is_default, source, config) as owner,
        -- A row that is there twice needs two partners.
        row_number() over (
            partition by config, owner, doc_id, copy_index order by file, file_row
        ) as nth
    from shipped
),

paired as (
    select
        coalesce(own.file, mixed.file) as file,
        coalesce(own.file_row, mixed.file_row) as file_row,
        doc_id,
        format('{}, row {}', mixed.file, mixed.file_row) as partner,
        case
            when own.file is null then 'is not in its source''s config'
            when mixed.file is null then 'is not in default'
            when own.text_digest <> mixed.text_digest then 'its text differs from ' || partner
            when own.columns_digest <> mixed.columns_digest then 'a column differs from ' || partner
            when own.split <> mixed.split then 'is in another split than ' || partner
        end as cause
    from (from keyed where is_default) as mixed
    full join (from keyed where not is_default) as own using (owner, doc_id, copy_index, nth)
)

select 'configs', cause, file, file_row, doc_id
from paired
where cause is not null
order by file, file_row;
