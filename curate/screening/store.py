"""The verdict store: one DuckDB file that all of a user's builds share."""

import logging
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import duckdb
import filelock
import platformdirs

from curate.errors import CurateError
from curate.runtime.database import Database, connect, literal
from curate.runtime.faults import check_writable, explaining_faults
from curate.runtime.formats import refuse_newer

FORMAT_VERSION = 1
PATH_VARIABLE = "CURATE_VERDICTS"
_POLL_SECONDS = 0.02
_POLLS_BEFORE_SAYING_SO = 250
_log = logging.getLogger(__name__)


class VerdictStore:
    """DuckDB allows one writer, so a build holds the file only for a moment at a time."""

    def __init__(self, path: str | Path | None) -> None:
        usual = platformdirs.user_data_path("curate") / "verdicts.duckdb"
        self.path = Path(path or os.environ.get(PATH_VARIABLE) or usual).expanduser().resolve()
        if self.path.is_dir():
            self.path /= usual.name

    @contextmanager
    def attached(self, database: Database) -> Iterator[None]:
        """As the database `store`. What the block wrote is on disk when it ends."""
        check_writable(self.path.parent, "--verdicts")
        with explaining_faults(self.path.parent):
            if not self.path.exists():
                self._create()
            self._attach(database)
            try:
                self._check_format(database)
                yield
            finally:
                database.connection.execute("detach store")

    def _create(self) -> None:
        """Whole or not at all, and never over one that another build has just made."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.path.parent) as folder:
            new = Path(folder, "new.duckdb")
            with connect(new) as connection:
                Database(connection).run("verdict_store", format_version=FORMAT_VERSION)
            with filelock.FileLock(f"{self.path}.lock"):
                if not self.path.exists():
                    new.rename(self.path)

    def _attach(self, database: Database) -> None:
        for poll in count(1):
            try:
                database.connection.execute(f"attach {literal(self.path)} as store (type duckdb)")
                return
            except duckdb.Error as error:
                if "conflict" not in str(error).replace(str(self.path), "").lower():
                    raise self._foreign(str(error)) from error
            if poll == _POLLS_BEFORE_SAYING_SO:
                _log.warning(f"Waiting for another program to close {self.path}.")
            time.sleep(_POLL_SECONDS)

    def _check_format(self, database: Database) -> None:
        try:
            [(version,)] = database.connection.sql("from store.curate_format").fetchall()
        except duckdb.CatalogException as error:
            raise self._foreign("it is another kind of database") from error
        refuse_newer(self.path, version, FORMAT_VERSION, "--verdicts")

    def _foreign(self, cause: str) -> CurateError:
        return CurateError(
            f"{self.path} cannot be used as the verdict store: {cause}. Name another file with "
            "--verdicts."
        )
