-- The missing chunks, by the scratch file that holds their text: its place in chunks.sql's list.
select
    place.file,
    list(place.file_row order by place.file_row) as file_rows,
    list(chunk_key::varchar order by place.file_row) as chunk_keys
from missing_chunks
group by place.file;
