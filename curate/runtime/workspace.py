"""The folder where a build keeps its caches and publishes its tables."""

import datetime
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import msgspec

from curate.errors import CurateError
from curate.runtime.faults import check_writable, explaining_faults
from curate.runtime.formats import refuse_newer_json
from curate.runtime.keys import digest, file_digest, file_signature
from curate.runtime.staging import held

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
        self.loads = self.cache / "loads"
        self.scratch = self.cache / "scratch"
        self._state_file = self.root / "curate.json"

    def exists(self) -> bool:
        return self._state_file.is_file()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep builds out. This writes no data, so it works on a full disk."""
        self.state()  # a newer workspace is not touched
        if sign := next((sign for sign in "?\\" if sign in str(self.root)), None):
            raise CurateError(
                f"{self.root}: DuckDB cannot write to a path that holds {sign}. Choose another "
                "folder with --work."
            )
        check_writable(self.cache, "--work")
        if not self.root.exists():
            self.root.mkdir(parents=True, exist_ok=True)
            (self.root / ".gitignore").write_text("*\n")
        self.cache.mkdir(exist_ok=True)
        refusal = (
            f"{self.root}: another build is using this workspace. Wait for it, or choose another "
            "folder with --work."
        )
        with held(self.cache / "lock", refusal):
            yield

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the workspace for one build, and clear what a killed build left half done."""
        with explaining_faults(self.root), self.held():
            state = self.state()
            shutil.rmtree(self.scratch, ignore_errors=True)
            self.scratch.mkdir()
            try:
                self._save(state)
                yield
            finally:
                shutil.rmtree(self.scratch, ignore_errors=True)

    def state(self) -> State:
        if not self._state_file.exists():
            return State(FORMAT_VERSION, datetime.date.today())
        refuse_newer_json(self._state_file, FORMAT_VERSION, "--work")
        try:
            return msgspec.json.decode(self._state_file.read_bytes(), type=State)
        except msgspec.DecodeError as error:
            raise CurateError(
                f"{self._state_file} is not a workspace file ({error}). Remove it, or choose "
                "another folder with --work."
            ) from error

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
        # The state claims no more than is true of both snapshots, as a kill may leave either.
        last = self.state()
        self._save(State(FORMAT_VERSION, last.template_date, has_outcomes and last.has_outcomes))
        with self.writing(self.snapshot) as path:
            yield path
        self._save(State(FORMAT_VERSION, last.template_date, has_outcomes))

    def load_list(self, key: str) -> Path:
        """Says which rows of a source `curate load` brought in."""
        return self.loads / f"{key}.parquet"

    def reader_spill(self) -> str:
        """Where a query may spill. DuckDB makes the folder when it must, and removes it."""
        return str(self.cache / f"query-{os.getpid()}-{uuid.uuid4().hex}")

    def record_export(self, inputs_key: str, build_id: str) -> None:
        self._save(msgspec.structs.replace(self.state(), inputs_key=inputs_key, build_id=build_id))

    @contextmanager
    def reading_cache(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.InvalidInputException, duckdb.IOException) as error:
            raise CurateError(
                f"A stored file cannot be read: {error}. Delete {self.cache} with `curate clean "
                "--all`, and build again."
            ) from error

    def _save(self, state: State) -> None:
        with self.writing(self._state_file) as path:
            path.write_bytes(msgspec.json.encode(state))
