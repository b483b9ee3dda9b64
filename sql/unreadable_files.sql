-- The files, and the sources as a whole, in which too many rows are unreadable.
with counted as (
    select
        source,
        source_file,
        count(*) as n_rows,
        count(*) filter (read_outcome = 'unreadable') as n_unreadable,
        min([source_file, format('{:020}', source_row), scan_detail])
            filter (read_outcome = 'unreadable') as earliest
    from facts
    group by grouping sets ((source, source_file), (source))
    having n_unreadable > $max_share * n_rows
        and (n_unreadable > $always_allowed or $max_share = 0)
)

select
    source,
    coalesce(source_file, 'its files') as scope,
    n_rows,
    n_unreadable,
    format('{}:{}: {}.', earliest[1], earliest[2]::bigint, earliest[3]) as first
from counted
qualify source_file is not null or count(*) over (partition by source) = 1
order by source, source_file
limit 10;
