-- What is left to measure of a source whose `where` or `order_by` names a measured column.
insert into wanted
select source, file_key, source_row, byte_offset, n_bytes
from facts
anti join step_drops using (source, file_key, source_row)
anti join measured using (source, file_key, source_row)
where source = $source and read_outcome is null and rule_outcome is null;
