-- A row if the snapshot says where each record's text is. Those of the first releases do not.
select schema_name
from duckdb_schemas()
where database_name = current_database() and schema_name = 'origins';
