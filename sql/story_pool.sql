select *
from pools
where source = $source;
