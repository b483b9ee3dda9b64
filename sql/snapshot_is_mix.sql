-- A row if the snapshot is that of a mix, and not of traces.
select table_name
from duckdb_tables()
where database_name = current_database() and schema_name = 'main' and table_name = 'sources';
