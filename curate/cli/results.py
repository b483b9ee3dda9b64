"""A query's result as a table, or streamed as CSV, JSON or Parquet."""

import csv
import tempfile
from collections.abc import Callable, Iterator
from numbers import Number
from pathlib import Path
from typing import Any, TextIO

import msgspec
from duckdb import DuckDBPyRelation
from rich import box
from rich.table import Column, Table

from curate.cli.terminal import console, printable
from curate.errors import CurateError
from curate.runtime.database import with_plain_sums

_TABLE_ROWS = 200
_CELL_CHARS = 500
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_encode = msgspec.json.Encoder(decimal_format="number", enc_hook=str).encode


def write_table(result: DuckDBPyRelation, out: TextIO) -> None:
    names, rows = result.columns, result.iter_rows()
    shown = [row for _, row in zip(range(_TABLE_ROWS), rows, strict=False)]
    if len(names) > 10 and shown:
        # Many columns do not fit side by side, so each row becomes a block of lines.
        table = _table(Column("column", no_wrap=True), Column("value", overflow="fold"))
        for row in shown:
            for name, value in zip(names, row, strict=True):
                table.add_row(printable(name), _cell(value))
            table.add_section()
    else:
        table = _table(*(Column(printable(name), overflow="fold") for name in names))
        for at, column in enumerate(table.columns):
            if any(isinstance(row[at], Number) for row in shown):
                column.justify = "right"
        for row in shown:
            table.add_row(*map(_cell, row))
    console().print(table)
    if next(rows, None) is not None:
        out.write(f"These are the first {_TABLE_ROWS} rows. --format csv or json gives all.\n")


def write_csv(result: DuckDBPyRelation, out: TextIO) -> None:
    names, rows = result.columns, result.iter_rows()
    writer = csv.writer(out)
    writer.writerow(map(_csv_field, names))
    writer.writerows(map(_csv_field, row) for row in rows)


def write_json(result: DuckDBPyRelation, out: TextIO) -> None:
    objects = _objects(result)
    out.write("[")
    for count, text in enumerate(objects):
        out.write((",\n" if count else "") + text)
    out.write("]\n")


def write_jsonl(result: DuckDBPyRelation, out: TextIO) -> None:
    out.writelines(f"{text}\n" for text in _objects(result))


WRITERS: dict[str, Callable[[DuckDBPyRelation, TextIO], None]] = {
    "table": write_table,
    "csv": write_csv,
    "json": write_json,
    "jsonl": write_jsonl,
}


def write_file(result: DuckDBPyRelation, path: Path) -> None:
    """In the format that its name states. A query that fails leaves an earlier file as it was."""
    layout = path.suffix.lower().removeprefix(".")
    if layout not in ("parquet", "csv", "json", "jsonl"):
        raise CurateError(f"End the name {path} in .parquet, .csv, .jsonl or .json.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".curate-", dir=path.parent) as folder:
        partial = Path(folder, path.name)
        if layout == "parquet":
            with_plain_sums(result).write_parquet(str(partial), compression="zstd")
        else:
            with partial.open("w", encoding="utf-8", newline="") as out:
                WRITERS[layout](result, out)
        partial.replace(path)


def _objects(result: DuckDBPyRelation) -> Iterator[str]:
    keys: list[str] = []
    for name in result.columns:
        keys.append(f"{name}_{len(keys)}" if name in keys else name)
    return (_encode(dict(zip(keys, row, strict=True))).decode() for row in result.iter_rows())


def _table(*columns: Column) -> Table:
    return Table(*columns, box=box.HORIZONTALS, show_edge=False, pad_edge=False)


def _as_text(value: Any) -> str:
    return _encode(value).decode() if isinstance(value, list | dict | bool) else str(value)


def _cell(value: Any) -> str:
    text = "NULL" if value is None else _as_text(value)
    return printable(text if len(text) <= _CELL_CHARS else text[:_CELL_CHARS] + "…")


def _csv_field(value: Any) -> str:
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return f"'{value}"  # or a spreadsheet would run it
    return "" if value is None else _as_text(value)
