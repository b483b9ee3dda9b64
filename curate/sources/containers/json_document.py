"""A file that is one JSON object: a single record, or a table in one of the usual shapes."""

from collections.abc import Iterator, Sequence
from typing import Any

from curate.sources.record import Block, Locator, decode_json

ROW_KEYS = ("data", "rows", "records", "examples", "instances", "samples", "train")


class JsonDocument:
    name = "JSON"
    is_seekable = False

    def __init__(self, text: bytes) -> None:
        self._rows = _rows(decode_json(text))
        self._row_bytes = len(text) // max(1, len(self._rows))

    def blocks(self, block_bytes: int) -> Iterator[Block | None]:
        yield None

    def read(self, block: Block | None) -> Iterator[tuple[Locator, Any]]:
        for number, row in enumerate(self._rows, 1):
            yield Locator(number, 0, self._row_bytes), () if row is None else row

    def fetch(self, locators: Sequence[Locator]) -> Iterator[Any]:
        return (self._rows[locator.source_row - 1] for locator in locators)

    def decode(self, row: Any) -> Any:
        return row


def _rows(whole: Any) -> list[Any]:
    if type(whole) is not dict or not whole:
        return [whole]
    values = list(whole.values())
    if all(map(str.isdigit, whole)):  # pandas, by index
        return values
    if all(type(v) is dict and v and all(map(str.isdigit, v)) for v in values):  # by column
        rows: dict[str, dict[str, Any]] = {}
        for name, column in whole.items():
            for at, cell in column.items():
                rows.setdefault(at, {})[name] = cell
        return list(rows.values())
    if type(whole.get("columns")) is list and type(whole.get("data")) is list:  # split
        return [dict(zip(whole["columns"], row, strict=True)) for row in whole["data"]]
    listed = [whole[key] for key in ROW_KEYS if _are_rows(whole.get(key))]
    if len(listed) == 1 and not any(key in whole for key in ("messages", "test", "validation")):
        return list(listed[0])
    if all(type(v) is list and len(v) == len(values[0]) and not _has_messages(v) for v in values):
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
    return [whole]


def _are_rows(value: Any) -> bool:
    is_filled = type(value) is list and bool(value) and type(value[0]) in (dict, list)
    return is_filled and not _has_messages(value)


def _has_messages(items: list[Any]) -> bool:
    return bool(items) and type(items[0]) is dict and ("role" in items[0] or "from" in items[0])
