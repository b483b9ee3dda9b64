"""Look into a workspace."""

from pathlib import Path
from typing import TYPE_CHECKING

from curate.explore import run_query
from curate.runtime.workspace import Workspace

if TYPE_CHECKING:
    import polars as pl


def query(sql: str, *, work: str | Path = ".curate") -> "pl.DataFrame":
    """Run a query over a workspace's tables, as `curate sql` does."""
    with run_query(sql, Workspace(Path(work))) as result:
        frame: pl.DataFrame = result.pl()
    return frame
