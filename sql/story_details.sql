-- What a table says of one row of a source.
select *
from $table
where source = $source and source_file = $source_file and source_row = $source_row;
