"""`curate clean`."""
