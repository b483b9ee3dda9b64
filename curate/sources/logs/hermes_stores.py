"""Where Hermes keeps sessions: state.db, exports and session files."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from sqlite3 import Connection, OperationalError
from typing import Any

from curate.runtime.keys import file_signature
from curate.sources.containers import open_container
from curate.sources.dialects.text import as_text
from curate.sources.logs import hermes
from curate.sources.logs.database import connected, rows
from curate.sources.logs.hermes import Mark
from curate.sources.logs.log import Window, decoded
from curate.sources.record import MALFORMED, Record

TABLES = ("sessions", "messages")
_NO_PARENT = re.compile(rb'"parent_session_id": ?null')


def recognises(record: Record) -> bool:
    is_export = "started_at" in record and "parent_session_id" in record
    is_session_file = {"session_id", "session_start"} <= record.keys() and "system" not in record
    return (is_export or is_session_file) and type(record.get("messages")) is list


def stored_windows(path: Path, database: Connection, session: Record) -> list[Window]:
    if stored_hash := session.get("system_prompt_hash"):
        with suppress(OperationalError):
            query = "select prompt from system_prompts where hash = ?"
            for (prompt,) in database.execute(query, [stored_hash]):
                session["system_prompt"] = prompt
    query = "select * from sessions where parent_session_id = ?"
    children = list(rows(database, query, session["id"])) if "parent_session_id" in session else []
    with_messages = (
        child | {"messages": _stored_messages(database, child["id"])} for child in children
    )
    found = hermes.windows(
        session, _stored_messages(database, session["id"]), _kept(session, with_messages)
    )
    ids = [*filter(None, [session.get("parent_session_id")]), *(child["id"] for child in children)]
    relatives = partial(_stored_texts, path, ids) if ids else None
    return [window._replace(relatives=relatives) for window in found]


def exported_windows(path: Path, session: Record) -> list[Window]:
    def relatives() -> Iterator[str]:
        lineage = _lineage(path, file_signature(path))
        for other in (*lineage.children(session), *lineage.parent(session)):
            yield _text_of(other["messages"])

    def children() -> Iterator[Record]:
        yield from _lineage(path, file_signature(path)).children(session)

    found = hermes.windows(session, session["messages"], _kept(session, children()))
    return [
        w._replace(relatives=relatives if "parent_session_id" in session else None) for w in found
    ]


def _kept(session: Record, children: Iterator[Record]) -> list[Mark]:
    """The replies in the child that continues a session which a compaction ended."""
    for child in children if session.get("end_reason") == "compression" else ():
        config = str(child.get("model_config"))
        is_aside = "_branched_from" in config or "_delegate_from" in config
        if not is_aside and hermes.has_summary(child["messages"]):
            return hermes.marks_after_summary(child["messages"])
    return []


def _stored_messages(database: Connection, session_id: str) -> list[Record]:
    return list(
        rows(database, "select * from messages where session_id = ? order by id", session_id)
    )


def _stored_texts(path: Path, ids: list[str]) -> list[str]:
    with connected(path) as database:
        return [_text_of(_stored_messages(database, session_id)) for session_id in ids]


def _text_of(messages: list[Record]) -> str:
    keys = ("content", "reasoning", "tool_calls")
    return "\n".join(as_text(m.get(key)) for m in messages if type(m) is dict for key in keys)


class _Lineage:
    """A parent or child may be anywhere in an export. This finds them in one or two passes."""

    def __init__(self, path: Path) -> None:
        self._container = open_container(path, None)
        self._children: dict[str, list[Any]] = defaultdict(list)
        self._parents: dict[str, Any] = {}
        for place, session in self._sessions(only_children=True):
            self._children[as_text(session["parent_session_id"])].append(place)
        if self._children:
            places = ((as_text(s["id"]), at) for at, s in self._sessions(only_children=False))
            self._parents = {name: place for name, place in places if name in self._children}

    def children(self, session: Record) -> Iterator[Record]:
        return map(self._session, self._children.get(as_text(session.get("id")), ()))

    def parent(self, session: Record) -> list[Record]:
        place = self._parents.get(as_text(session.get("parent_session_id")))
        return [self._session(place)] if place else []

    def _sessions(self, *, only_children: bool) -> Iterator[tuple[Any, Record]]:
        for locator, row in self._container.read(None):
            if row is None or (only_children and type(row) is bytes and _NO_PARENT.search(row)):
                continue
            with suppress(*MALFORMED):
                session = decoded(row, self._container)
                if (
                    recognises(session)
                    and "id" in session
                    and (session["parent_session_id"] or not only_children)
                ):
                    yield locator if self._container.is_seekable else row, session

    def _session(self, place: Any) -> Record:
        [row] = self._container.fetch([place]) if self._container.is_seekable else [place]
        return dict(decoded(row, self._container))


@lru_cache(maxsize=1)
def _lineage(path: Path, signature: tuple[int, ...]) -> _Lineage:
    return _Lineage(path)
