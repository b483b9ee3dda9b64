"""DuckDB connections, and running the queries in sql/."""

import glob
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from curate.runtime.assets import SQL

Row = dict[str, Any]
CONNECTION_SETTINGS = "set enable_progress_bar = false; set python_enable_replacements = false"


def connect(path: Path | None = None, **settings: str | int | bool) -> DuckDBPyConnection:
    config: dict[str, Any] = {"autoinstall_known_extensions": False, **settings}
    connection = duckdb.connect(path or ":memory:", config=config)
    connection.execute(CONNECTION_SETTINGS)
    return connection


class Database:
    """Runs queries by file name. `$name` in a query is a bound parameter."""

    def __init__(self, connection: DuckDBPyConnection) -> None:
        self.connection = connection
        # SQL that is the same for every query that names it.
        self.snippets: dict[str, str] = {}

    def run(
        self, name: str, expressions: Mapping[str, str] | None = None, /, **parameters: object
    ) -> DuckDBPyConnection:
        """Run a file's statements. `expressions` are a recipe's SQL, put in place as code."""
        for statement, bound in self._statements(name, expressions or {}, parameters):
            self.connection.execute(statement, bound)
        return self.connection

    def table(
        self, name: str, expressions: Mapping[str, str] | None = None, /, **parameters: object
    ) -> Any:
        """The result of a file's one query, as an Arrow table."""
        return self.relation(name, expressions, **parameters).to_arrow_table()

    def relation(
        self, name: str, expressions: Mapping[str, str] | None = None, /, **parameters: object
    ) -> duckdb.DuckDBPyRelation:
        [(statement, bound)] = self._statements(name, expressions or {}, parameters)
        return self.connection.sql(statement, params=bound)

    def rows(
        self, name: str, expressions: Mapping[str, str] | None = None, /, **parameters: object
    ) -> list[Row]:
        result = self.run(name, expressions, **parameters)
        columns = [column[0] for column in result.description]
        return [dict(zip(columns, row, strict=True)) for row in result.fetchall()]

    def _statements(
        self, name: str, code: Mapping[str, str], parameters: Mapping[str, object]
    ) -> Iterator[tuple[duckdb.Statement, Row]]:
        text = query_text(name, {**self.snippets, **code})
        for statement in self.connection.extract_statements(text):
            yield statement, {key: parameters[key] for key in statement.named_parameters}


def with_plain_sums(result: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """A sum has 128 bits, which other programs would get as a decimal or a rounded float."""
    columns = (
        f"#{at}{'::bigint' * (str(kind) == 'HUGEINT')} as {identifier(name)}"
        for at, (name, kind) in enumerate(zip(result.columns, result.types, strict=True), 1)
    )
    return result.project(", ".join(columns))


def literal(text: object) -> str:
    """A quoted SQL string, for the statements that take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal_glob(path: Path) -> str:
    """DuckDB reads every path as a pattern, and a workspace may be called `run[1]`."""
    return glob.escape(str(path))


def literal_globs(paths: list[Path]) -> str:
    return f"[{', '.join(literal(literal_glob(path)) for path in paths)}]"


def query_text(name: str, code: Mapping[str, str]) -> str:
    return re.sub(r"\$(\w+)", lambda found: code.get(found[1], found[0]), _file_text(name))


@cache
def _file_text(name: str) -> str:
    return (SQL / f"{name}.sql").read_text(encoding="utf-8")


def query_arrow(name: str, texts: Any, /, **parameters: object) -> list[tuple[Any, ...]]:
    """Run a query that reads nothing but the Arrow table `texts`, on this thread alone."""
    with _small_connection().cursor() as cursor:
        cursor.register("texts", texts)
        return Database(cursor).run(name, **parameters).fetchall()


@cache
def _small_connection() -> DuckDBPyConnection:
    return connect(threads=1)
