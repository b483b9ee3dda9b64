"""What `curate export` prints."""

from curate.api.exporting import Exported
from curate.cli.terminal import printable


def print_exported(exported: Exported) -> None:
    rows = ", ".join(f"{count:,} {split}" for split, count in exported.rows.items())
    print(printable(f"Wrote {exported.out}, build {exported.build_id}. Rows: {rows}."))
    for note in exported.notes:
        print(printable(f"Note: {note}"))
