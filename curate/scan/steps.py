"""What a source has done to its documents as they are read: redaction, then scoring."""

from collections.abc import Iterator
from itertools import groupby

import msgspec
from msgspec.structs import replace

from curate.quality.labels import labels
from curate.redaction.documents import redact_session, redact_text
from curate.redaction.policy import most_redacted
from curate.sources.reader import Row, SourceFile
from curate.sources.reading import Document
from curate.sources.record import BadRecord


class Stepper:
    """For one block of a file."""

    def __init__(self, file: SourceFile) -> None:
        self._steps, self._name = file.reading.steps, file.name
        policy = self._steps.redact
        self.shown_name = redact_text(f"/{file.name}", policy)[1:] if policy else file.name

    def apply(self, rows: Iterator[Row]) -> Iterator[Row]:
        for key, group in groupby(map(self._if_chosen, rows), key=_unit):
            if key is None:
                yield from ((locator, self._other(row)) for locator, row in group)
                continue
            locators, documents = zip(*group, strict=True)
            yield from zip(locators, self._finished(list(documents)), strict=True)

    def _if_chosen(self, row: Row) -> Row:
        locator, document = row
        if not (isinstance(document, Document) and self._steps.finds_ids):
            return row
        header, wanted = document.header, self._steps.only_session
        stated = document.session_id or header.get("session_id", header.get("id"))
        name = str(stated) if isinstance(stated, str | int) else ""
        name = name.encode(errors="replace").decode()
        if not (name.startswith(wanted) or name.endswith(wanted)):
            return locator, None
        return locator, replace(document, session_id=name or None)

    def _finished(self, documents: list[Document]) -> list[Document]:
        if policy := self._steps.redact:
            documents, name = redact_session(documents, self._name, policy, self._steps.ollama)
            self.shown_name = most_redacted(self.shown_name, name)
        return list(map(_scored, documents)) if self._steps.score else documents

    def _other(self, row: Document | BadRecord | None) -> BadRecord | None:
        assert not isinstance(row, Document)
        if row and (policy := self._steps.redact):
            error = BadRecord(redact_text(str(row), policy))
            error.outcome = row.outcome
            return error
        return row


def _unit(row: Row) -> tuple[int, str] | None:
    """What is redacted together: a row, or a session and the sub-agents in its file."""
    locator, document = row
    if not isinstance(document, Document):
        return None
    record = document.window.record if document.window else locator.source_row
    return record, (document.session_id or "").partition("/")[0]


def _scored(document: Document) -> Document:
    added = {name: msgspec.json.encode(value).decode() for name, value in labels(document).items()}
    return replace(document, carried=(document.carried or {}) | added)
