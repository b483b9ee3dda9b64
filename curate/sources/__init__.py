"""Find each source's files, and read their records as conversations."""
