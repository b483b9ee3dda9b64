"""`curate traces`: agent logs to anonymized, scored and deduplicated training files."""
