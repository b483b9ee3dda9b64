-- The rows that an id's prefix or a FILE:LINE names, the selected first. A file is known by its
-- path, its name in `documents`, or failing those the end of that name.
with named as (
    select
        *,
        coalesce(source_file = $file or path_key = $path::varchar, true) as is_exact,
        if($file::varchar is null, doc_id, source_file) as choice
    from (select source, source_file, source_row, doc_id, outcome from documents)
    inner join origins.locators using (source, source_file, source_row)
    inner join (select file_key, path_key, origin as file_origin from origins.files) using (file_key)
    where coalesce(source = $source::varchar, true) and coalesce(
        starts_with(doc_id, $prefix::varchar),
        source_row = $row::bigint
        and (ends_with('/' || source_file, '/' || $file) or path_key = $path::varchar)
    )
    qualify is_exact = max(is_exact) over ()
)

select
    named.* exclude (path_key, is_exact, choice),
    count(*) over () as n_found,
    -- Sources may know one file by two names.
    (
        select list(name order by name)[:8]
        from (select min(choice) as name from named group by if($file is null, doc_id, path_key))
    ) as choices,
    origin as source_origin,
    meaning,
    part,
    part_row
from named
inner join origins.sources using (source)
left join outcomes using (outcome)
left join text_locations using (source, source_file, source_row)
order by outcome <> 'selected', source, source_file, source_row
limit $limit;
