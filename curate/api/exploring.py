"""Look into a workspace."""

from pathlib import Path
from typing import TYPE_CHECKING, Self

from curate.errors import CurateError
from curate.exploration.queries import lazy_query, one_of, run_query
from curate.runtime.database import identifier, literal
from curate.runtime.workspace import Workspace
from curate.snapshot.reader import Snapshot

if TYPE_CHECKING:
    import polars as pl

    from curate.exploration.story import Story


class OpenWorkspace:
    """The last build's tables. A later build does not change them, nor wait for them."""

    def __init__(self, work: str | Path) -> None:
        self._snapshot = Snapshot(Workspace(Path(work)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Its frames can no longer be collected after this."""
        self._snapshot.close()

    @property
    def tables(self) -> list[str]:
        return [name for name in self._values("show tables") if name != "text_locations"]

    @property
    def sources(self) -> list[str]:
        return self._values("select distinct source from documents order by source")

    def table(self, name: str) -> "pl.LazyFrame":
        return self.sql(f"from {identifier(one_of(self.tables, name, 'table'))}")

    def pool(self, source: str) -> "pl.LazyFrame":
        """A source's rows of `documents`: those with a rank in that order, then the others."""
        name = literal(one_of(self.sources, source, "source"))
        return self.sql(
            f"from documents where source = {name} order by rank, source_file, source_row"
        )

    def sql(self, query: str) -> "pl.LazyFrame":
        return lazy_query(query, self._snapshot)

    def show(self, document: str, *, source: str | None = None) -> "Story":
        """`document` is a doc_id, its start, or FILE:LINE."""
        from curate.exploration.story import story_of

        return story_of(document, self._snapshot, source and one_of(self.sources, source, "source"))

    def _values(self, query: str) -> list[str]:
        with run_query(query, self._snapshot) as result:
            return [value for (value,) in result.fetchall()]


def open_workspace(work: str | Path = ".curate") -> OpenWorkspace:
    return OpenWorkspace(work)


def query(sql: str, *, work: str | Path = ".curate") -> "pl.DataFrame":
    """Run a query over a workspace's tables, as `curate sql` does."""
    from polars.exceptions import PolarsError

    with Snapshot(Workspace(Path(work))) as snapshot, run_query(sql, snapshot) as result:
        try:
            frame: pl.DataFrame = result.pl()
        except PolarsError as error:
            cause = str(error).partition("\n")[0]
            raise CurateError(
                f"Polars cannot hold the result: {cause}. Cast that column."
            ) from error
    return frame
