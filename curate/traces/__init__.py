"""`curate traces`: agent logs to anonymized, scored and deduplicated training files."""

ROW_FILES = ("data.jsonl", "sharegpt.jsonl")
SCENARIO_FILES = ("scenarios.jsonl", "scenarios.md")
DUPLICATES_FILE, CARD_FILE = "duplicates.jsonl", "dataset_card.md"
