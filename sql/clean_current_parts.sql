-- Those of the stored parts that hold a row of a file that the snapshot was built from.
select distinct filename
from read_parquet($parts, filename = true, hive_partitioning = false)
semi join origins.files using (file_key);
