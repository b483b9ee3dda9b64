"""The folder where a build keeps its caches and publishes its tables."""

import datetime
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import filelock
import msgspec

from curate.errors import CurateError
from curate.runtime.keys import digest, file_digest, file_signature

FORMAT_VERSION = 1


class State(msgspec.Struct):
    format_version: int
    template_date: datetime.date
    # False while the snapshot holds rows that the build has not decided.
    has_outcomes: bool = False
    # The last export, as long as the snapshot describes it.
    inputs_key: str | None = None
    build_id: str | None = None


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        self.snapshot = self.root / "curate.duckdb"
        self.cache = self.root / "curate-cache"
        self.facts = self.cache / "facts"
        self.candidates = self.cache / "candidates"
        self.scratch = self.cache / "scratch"
        self._state_file = self.root / "curate.json"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the workspace for one build, and clear what a killed build left half done."""
        if not self.root.exists():
            self.root.mkdir(parents=True, exist_ok=True)
            (self.root / ".gitignore").write_text("*\n")
        self.cache.mkdir(exist_ok=True)
        try:
            lock = filelock.FileLock(self.cache / "lock").acquire(blocking=False)
        except filelock.Timeout:
            raise CurateError(
                f"{self.root}: another build is using this workspace. Wait for it, or choose "
                "another folder with --work."
            ) from None
        with lock:
            state = self.state()
            shutil.rmtree(self.scratch, ignore_errors=True)
            self.scratch.mkdir()
            self._save(state)
            try:
                yield
            finally:
                shutil.rmtree(self.scratch, ignore_errors=True)

    def state(self) -> State:
        if not self._state_file.exists():
            return State(FORMAT_VERSION, datetime.date.today())
        try:
            state = msgspec.json.decode(self._state_file.read_bytes(), type=State)
        except msgspec.DecodeError as error:
            raise CurateError(
                f"{self._state_file} is not a workspace file ({error}). Remove it, or choose "
                "another folder with --work."
            ) from error
        if state.format_version > FORMAT_VERSION:
            raise CurateError(
                f"{self.root}: a newer curate wrote this workspace (format "
                f"{state.format_version}). Upgrade curate, or choose another folder with --work."
            )
        return state

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        """A temporary name that becomes `path` once the block has ended well."""
        temporary = self.scratch / uuid.uuid4().hex
        yield temporary
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary.replace(path)

    def file_digest(self, path: Path) -> str:
        """Remembered for as long as the file is unchanged: a model can be 100 GB."""
        note = self.cache / "digests" / digest(path, file_signature(path))
        if not note.exists() or not note.stat().st_size:
            with self.writing(note) as temporary:
                temporary.write_text(file_digest(path))
        return note.read_text()

    @contextmanager
    def replacing_snapshot(self, *, has_outcomes: bool) -> Iterator[Path]:
        self._save(State(FORMAT_VERSION, self.state().template_date, has_outcomes))
        with self.writing(self.snapshot) as path:
            yield path

    def load_list(self, key: str) -> Path:
        """Says which rows of a source `curate load` brought in."""
        return self.cache / "loads" / f"{key}.parquet"

    def reader_spill(self) -> str:
        """Where a query may spill. DuckDB makes the folder when it must, and removes it."""
        return str(self.cache / f"query-{uuid.uuid4().hex}")

    def record_export(self, inputs_key: str, build_id: str) -> None:
        self._save(msgspec.structs.replace(self.state(), inputs_key=inputs_key, build_id=build_id))

    @contextmanager
    def reading_cache(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.InvalidInputException, duckdb.IOException) as error:
            raise CurateError(
                f"A stored file cannot be read: {error}. Delete {self.cache}, and build again."
            ) from error

    def _save(self, state: State) -> None:
        with self.writing(self._state_file) as path:
            path.write_bytes(msgspec.json.encode(state))
