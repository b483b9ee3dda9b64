-- One row per source per outcome, with the rows that are left after it.
create view funnel as
with counted as (
    select source, outcome, count(*) as n_rows, sum(n_chars)::bigint as n_chars
    from documents
    group by source, outcome
)

select
    source,
    stage,
    outcome,
    n_rows,
    n_rows / sum(n_rows) over of_source as share,
    (
        sum(n_rows) over of_source
        - sum(if(outcome = 'selected', 0, n_rows)) over (of_source order by stage nulls first)
    )::bigint as n_left,
    n_chars,
    meaning
from counted
left join outcomes using (outcome)
left join (select source, rowid as position from origins.sources) using (source)
window of_source as (partition by source)
order by position, stage nulls first;

create view glossary as
with described as (
    select table_oid, comment as table_meaning from duckdb_tables()
    union all
    select view_oid, comment from duckdb_views()
)

select table_name, column_name, data_type, comment as meaning, table_meaning
from duckdb_columns()
inner join described using (table_oid)
where comment is not null and not internal
order by table_name, column_index;
