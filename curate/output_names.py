"""The files by which later readers know the folders of `curate traces` and `curate export`."""

from pathlib import Path

TRACE_DATA = "data.jsonl"
TRACE_ROWS = (TRACE_DATA, "sharegpt.jsonl")
TRACE_DUPLICATES, TRACE_CARD = "duplicates.jsonl", "dataset_card.md"
TRACE_FILES = (*TRACE_ROWS, TRACE_DUPLICATES, TRACE_CARD)
SCENARIO_FILES = ("scenarios.jsonl", "scenarios.md")
RECEIPT = "export.json"


def has_receipt(folder: Path) -> bool:
    """Told by its first field, since a user's file of that name may be large."""
    if not (path := folder / RECEIPT).is_file():
        return False
    with path.open("rb") as file:
        return b'"generator": "curate"' in file.read(50)
