"""Read a YAML recipe and check it."""
