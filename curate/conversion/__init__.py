"""`curate export`: a built mix in other shards or another format."""
