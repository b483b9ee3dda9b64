select distinct part
from read_parquet($lists, hive_partitioning = false)
order by part;
