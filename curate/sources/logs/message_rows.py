"""A file with one message in each row, as Hermes' gateway and many chat applications write."""

import re
from collections.abc import Iterator
from pathlib import Path

from curate.sources.dialects import chat
from curate.sources.dialects.text import as_text
from curate.sources.logs import hermes
from curate.sources.logs.log import Line, Window
from curate.sources.record import Record

_THREAD_KEY = re.compile(r"(?:session|conversation|conv|thread|chat|dialog|dialogue)_?id", re.I)
_HERMES_ID = re.compile(r"\d{8}_\d{6}_[0-9a-f]+")


def recognises(record: Record) -> bool:
    return chat.is_message(record) and not record.keys().isdisjoint({"content", "value", "tools"})


def windows(path: Path, lines: list[Line]) -> Iterator[tuple[int, Window]]:
    """The file is the session, unless its rows name conversations of their own."""
    names = {name: None for line in lines for name in line.record}
    key = next(filter(_THREAD_KEY.fullmatch, names), "")
    threads: dict[str, list[Line]] = {}
    name = path.name.partition(".")[0]
    for line in lines:
        name = name if line.record.get(key) is None else as_text(line.record[key])
        threads.setdefault(name, []).append(line)
    for name, thread in threads.items():
        meta = thread[0].record if thread[0].record.get("role") == "session_meta" else {}
        is_hermes = bool(meta or _HERMES_ID.fullmatch(name)) or path.parent.name == "sessions"
        found = hermes.windows(meta | {"id": name}, [line.record for line in thread])
        for line, window in zip(thread, found, strict=False):
            yield line.number, window._replace(has_unique_id=is_hermes)
