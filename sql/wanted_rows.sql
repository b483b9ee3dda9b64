-- What to measure now. Sources that share a method share their parts, so no row is measured twice.
select distinct method_key, file_key, source_row, byte_offset, n_bytes
from wanted
inner join methods using (source)
order by method_key, file_key, source_row;
