-- One row per row of `default` and of the sources' configs, with digests in place of its text.
create view shipped as
from read_parquet($paths, hive_partitioning = false);

create view mix as
from shipped
where config = 'default';
