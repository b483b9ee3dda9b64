-- A row if the build read the file with this key.
select file_key
from origins.files
where path_key = $path_key;
