"""Write shards, manifest and card."""
