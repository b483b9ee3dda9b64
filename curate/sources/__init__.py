"""Stage 2: find each source's files, and read their records as conversations."""
