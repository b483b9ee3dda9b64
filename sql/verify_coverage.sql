-- Documents that a screen had to read, and did not clear.
with judged as (
    select
        file,
        file_row,
        doc_id,
        if($trusts_column, vea_regex_hit, list_contains(routed_to, $screen)) as is_routed,
        case
            when is_excluded then format('is in {}_excluded', $screen)
            when is_judged is null
                then if(is_routed, format('is routed, but has no verdict in {}_judge', $screen), null)
            when is_confirmed then format('the judge of {} confirmed it', $screen)
            when score >= $threshold::double
                then format('{} score {:.3f}, threshold {}', $screen, score, $threshold::double)
            when is_complete is not true or score is null or isnan(score) or is_confirmed is null
                then format('the judge of {} did not score all of its chunks', $screen)
        end as cause
    from mix
    left join (select *, true as is_judged from verdicts)
        using (doc_id, source, source_file, source_row)
    left join (select doc_id, source, source_file, source_row, true as is_excluded from exclusions)
        using (doc_id, source, source_file, source_row)
    where copy_index = 0
)

select 'screens', cause, file, file_row, doc_id
from judged
where cause is not null
order by file, file_row, cause;
