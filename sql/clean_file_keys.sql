-- The files that the snapshot was built from, each in the state that it had then.
select file_key
from origins.files;
