-- Rows of `default` that repeat a document in a way that the recipe does not allow.
with numbered as (
    select
        file,
        file_row,
        doc_id,
        case
            when sources.source is null then 'its source is not in the manifest'
            when copy_index = lag(copy_index) over copies then format(
                'duplicate: same as {}, row {}', lag(file) over copies, lag(file_row) over copies
            )
            when copy_index is distinct from coalesce(lag(copy_index) over copies + 1, 0)
                then 'its copy_index does not follow that of an earlier copy'
            when copy_index >= max_copies
                then format('is copy {}, but max_copies is {}', copy_index + 1, max_copies)
            when copy_index > 0 and split <> 'train' then 'is repeated outside train'
            when (text_digest, columns_digest) <> first((text_digest, columns_digest)) over copies
                then 'differs from its first copy'
        end as cause
    from mix
    left join sources using (source)
    window copies as (partition by doc_id order by copy_index, file, file_row)
)

select 'copies', cause, file, file_row, doc_id
from numbered
where cause is not null
order by file, file_row;
