"""The database in which a recipe's own queries run, with the tables that it names."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa

from curate.errors import CurateError
from curate.runtime.database import Database, identifier, literal, literal_globs
from curate.runtime.scratch import bounded_database
from curate.runtime.session import Session
from curate.sources.containers import suffix_of
from curate.sources.reader import SourceFile

# DuckDB and Polars hold a whole row group at a time, and a document can be megabytes.
TEXT_ROWS_PER_BATCH = 128
_JSON = "read_json({}, union_by_name = true, sample_size = -1, hive_partitioning = false)"
_CSV = "read_csv({}, header = true, union_by_name = true, sample_size = -1, hive_partitioning = 0)"
_PARQUET = "read_parquet({}, union_by_name = true, hive_partitioning = false)"
_READERS = {"parquet": _PARQUET, "csv": _CSV, "tsv": _CSV} | dict.fromkeys(
    ("json", "jsonl", "ndjson"), _JSON
)


def parquet(paths: list[Path]) -> str:
    """As SQL."""
    return _PARQUET.format(literal_globs(paths))


def reader_of(files: list[SourceFile]) -> str:
    """As SQL."""
    readers = {_READERS.get(suffix_of(file.path.name) or "") for file in files}
    if len(readers) > 1 or not (reader := readers.pop()):
        raise CurateError("a table's files must be all Parquet, all JSON or all CSV. Convert them.")
    return reader.format(literal_globs([file.path for file in files]))


@contextmanager
def sandbox(
    session: Session, tables: Mapping[str, list[SourceFile]], folder: Path, threads: int
) -> Iterator[Database]:
    """It opens only `folder` and the tables: another file's change would not redo the build."""
    spill = session.workspace.scratch / "sandbox"
    with bounded_database(threads, session.database_bytes, spill) as database:
        execute = database.connection.execute
        for name, files in tables.items():
            with explained(f"tables.{name}"):
                execute(f"create view {identifier(name)} as from {reader_of(files)}")
        database.run("text_macros")
        paths = [file.path for files in tables.values() for file in files]
        execute(f"set allowed_paths = [{', '.join(map(literal, paths))}]")
        execute(f"set allowed_directories = [{literal(folder)}]")
        execute("set enable_external_access = false")
        yield database


@contextmanager
def explained(place: str, hint: str = "") -> Iterator[None]:
    try:
        yield
    except duckdb.PermissionException as error:
        raise CurateError(f"{place}: a query opens no file. List it under `tables`.") from error
    except (duckdb.Error, pa.ArrowException, OSError) as error:  # a stream raises the last two
        cause = " ".join(str(error).split("\n\n")[0].splitlines()[:3])
        hint *= isinstance(error, duckdb.BinderException)
        raise CurateError(f"{place} failed. {cause:.600}{hint}") from error
