"""Catch a wrong column name before a long scan, or a mix that quietly lacks its reasoning."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from curate.errors import CurateError, closest, suggestion
from curate.sources.reader import SourceFile
from curate.sources.record import BadRecord, Record

_ROWS_TO_DECIDE = 1000
_USUAL_REASONING = ("reasoning", "reasoning_content", "thinking", "thought", "thoughts", "cot")
_MAY_COME_LATE = ("reasoning", "system")


def check_columns(files: list[SourceFile]) -> None:
    _check_source(files)
    for file in files:
        _check_reasoning(file)


def _check_reasoning(file: SourceFile) -> None:
    """One file among many may keep its traces under another name."""
    if not file.columns or not (column := file.columns.get("reasoning")):
        return
    seen: set[str] = set()
    for record in islice(_records([file]), _ROWS_TO_DECIDE):
        if column in record:
            return
        seen |= record.keys()
    if others := seen.intersection(_USUAL_REASONING).difference(file.columns.values()):
        raise CurateError(
            f'{file.name} has no column "{column}", but "{min(others)}". Its traces would be lost. '
            "Give it a source of its own, with that name under `columns`."
        )


def _check_source(files: list[SourceFile]) -> None:
    """Read until every column that the source needs has been seen: as a rule, one row."""
    columns = files[0].columns or {"messages": "messages"}
    seen: dict[str, None] = {}
    missing: dict[str, str] = {}
    for count, record in enumerate(_records(files), 1):
        seen |= dict.fromkeys(record)
        missing = {part: column for part, column in columns.items() if column not in seen}
        is_hopeless = count == _ROWS_TO_DECIDE and any(
            part not in _MAY_COME_LATE or closest(column, seen) for part, column in missing.items()
        )
        if not missing or is_hopeless:
            break
    if not missing:
        return
    if "messages" in missing:
        raise CurateError(
            f"{files[0].name} has no `messages` column, but {', '.join(seen) or 'none at all'}. "
            "For flat rows, add `columns: {prompt: ..., reasoning: ..., answer: ...}`. "
            "Convert other chat layouts to OpenAI-style `messages`."
        )
    raise CurateError(
        " ".join(
            f'{files[0].name} has no column "{column}". {suggestion(column, seen)}'
            for column in missing.values()
        )
    )


def _records(files: list[SourceFile]) -> Iterator[Record]:
    for file in files:
        with file.opened(all_columns=True) as container:
            for block in container.blocks(file.n_bytes + 1):
                for _, row in container.read(block):
                    with suppress(BadRecord, RecursionError):
                        if row is not None:
                            yield container.decode(row)
