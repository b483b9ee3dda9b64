"""What every stage stands on: workspace, database, workers, cache keys and progress."""
