-- The positive chunks of the documents that a screen's judge has excluded from this build.
select
    path,
    part_row,
    list(distinct chunk_index order by chunk_index) as chunk_indexes,
    min(format('{}:{} in {}', source_file, source_row, source)) as place
from selection
inner join routed using (source, part, part_row)
inner join parts using (part)
inner join files using (source, file_key)
inner join chunks using (screen, part, part_row)
inner join verdicts using (screen, chunk_key)
where screen = $screen and outcome = 'screened_out' and probability >= threshold
group by path, part_row
order by path, part_row;
