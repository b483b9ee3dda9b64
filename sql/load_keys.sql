select load_key
from origins.sources;
