"""Publish a build's tables."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec
import pyarrow as pa

from curate.outcomes import MEANINGS
from curate.runtime.database import Database, literal
from curate.runtime.keys import short_digest
from curate.runtime.session import Session
from curate.snapshot.glossary import comments
from curate.snapshot.origins import Counting, FileOrigin, SourceOrigin, path_key
from curate.sources.reader import SourceFile


class Published(NamedTuple):
    files: Sequence[SourceFile]
    counting: Counting | None


def publish(
    session: Session, sources: Mapping[str, Published], *, is_mix: bool, has_outcomes: bool
) -> None:
    """Replace the snapshot. Readers that have the old one open keep reading it."""
    database, connection = session.database, session.database.connection
    _register_origins(database, sources)
    with session.workspace.replacing_snapshot(has_outcomes=has_outcomes) as path:
        connection.execute(f"attach {literal(path)} as snapshot (type duckdb); begin")
        database.run("snapshot", outcomes=list(MEANINGS), meanings=list(MEANINGS.values()))
        if is_mix:
            database.run("snapshot_of_mix")
        # A view's tables are looked up where the view is.
        connection.execute("use snapshot")
        database.run("snapshot_views")
        if is_mix:
            database.run("pools")
        _describe(database)
        connection.execute("commit; use memory; detach snapshot")


def _register_origins(database: Database, sources: Mapping[str, Published]) -> None:
    pack = msgspec.msgpack.encode
    of_sources, of_files = [], []
    for name, (files, counting) in sources.items():
        origin = SourceOrigin.of(files[0].reading, counting)
        load_key = short_digest(name, counting, [file.key for file in files])
        of_sources.append({"source": name, "origin": pack(origin), "load_key": load_key})
        # Rows that a step rewrote are known by the path of their input.
        inputs = {file.name: path_key(file.path) for file in reversed(files)}
        of_files += [
            {"file_key": stored.key, "path_key": inputs[stored.name], "origin": pack(stored)}
            for stored in map(FileOrigin.of, files)
        ]
    database.connection.register("source_origins", pa.Table.from_pylist(of_sources))
    database.connection.register("file_origins", pa.Table.from_pylist(of_files))


def _describe(database: Database) -> None:
    statements: list[str] = []
    for name, is_view, columns in database.run("snapshot_contents").fetchall():
        statements += comments(name, columns, is_view=is_view)
    database.connection.execute(";".join(statements))
