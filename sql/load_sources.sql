select source, origin, load_key
from curate.origins.sources
order by rowid;
