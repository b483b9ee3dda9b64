-- Where `default` and the selected rows of outcomes.parquet, here `facts`, disagree.
select
    'outcomes',
    if(
        file is null,
        format('{}:{} of {} is selected, but not in default', source_file, source_row, source),
        'is not a selected row of ' || $ledger
    ) as cause,
    coalesce(file, $ledger) as place,
    file_row,
    doc_id
from (from mix where copy_index = 0)
full join (from facts where outcome = 'selected') using (source, source_file, source_row, doc_id)
where file is null or outcome is null
order by place, file_row, doc_id;
