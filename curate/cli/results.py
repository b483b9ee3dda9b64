"""A query's result as a table, CSV or JSON. The last two stream."""

import csv
from collections.abc import Callable
from numbers import Number
from typing import Any, TextIO

import msgspec
from duckdb import DuckDBPyRelation
from rich import box
from rich.table import Column, Table

from curate.cli.terminal import console, printable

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
    names, rows = result.columns, result.iter_rows()
    keys: list[str] = []
    for name in names:
        keys.append(f"{name}_{len(keys)}" if name in keys else name)
    out.write("[")
    for count, row in enumerate(rows):
        out.write((",\n" if count else "") + _encode(dict(zip(keys, row, strict=True))).decode())
    out.write("]\n")


WRITERS: dict[str, Callable[[DuckDBPyRelation, TextIO], None]] = {
    "table": write_table,
    "csv": write_csv,
    "json": write_json,
}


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
