-- The tables and views that users query, each with its columns.
select
    table_name,
    table_oid in (select view_oid from duckdb_views()) as is_view,
    list(column_name order by column_index) as column_names
from duckdb_columns()
where database_name = 'snapshot' and schema_name = 'main' and table_name <> 'text_locations'
group by table_name, table_oid;
