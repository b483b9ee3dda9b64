-- Rows that are not in the split that their hash gives.
with placed as (
    select
        *,
        try(unit_interval(split_hash)) as share,
        case
            when share < $test_share then 'test'
            when share < $test_share + $validation_share then 'validation'
            else 'train'
        end as due
    from shipped
)

select 'splits', format('is in {}, but belongs in {}', split, due), file, file_row, doc_id
from placed
where split <> due
order by file, file_row;
