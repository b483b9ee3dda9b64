select distinct part
from text_locations
order by part;
