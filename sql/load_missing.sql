select *
from wanted
anti join stored using (file_key, source_row)
order by file_key, source_row;
