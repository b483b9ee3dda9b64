"""Stage 5: write shards, manifest and card."""
