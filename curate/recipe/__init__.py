"""Stage 1: read a YAML recipe and check it."""
