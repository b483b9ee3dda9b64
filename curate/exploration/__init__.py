"""Questions to a workspace: queries, the shell, one document's story, and loading more text."""
