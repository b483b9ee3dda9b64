select coalesce(sum(n_bytes), 0)::bigint
from (
    select distinct method_key, file_key, source_row, n_bytes
    from wanted
    inner join methods using (source)
);
