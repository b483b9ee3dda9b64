"""Where the files that ship with curate are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
# A wheel holds sql/ and judge/ inside the package. A clone has them beside it.
_ROOT = PACKAGE if (PACKAGE / "sql").is_dir() else PACKAGE.parent
SQL = _ROOT / "sql"
JUDGE = _ROOT / "judge"
PRESETS = PACKAGE / "presets"
