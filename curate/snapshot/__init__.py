"""curate.duckdb: the tables that a build publishes for others to read."""
