"""One document: how the trainer sees it, and what happened to it."""

import re
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from msgspec import Struct

from curate.conversation import TEXT_SCHEMA, Conversation, conversations_in
from curate.errors import CurateError
from curate.exploration.files import source_file
from curate.runtime.database import Row
from curate.snapshot.origins import SourceOrigin, path_key
from curate.snapshot.reader import Snapshot
from curate.sources.record import Locator
from curate.tokens.template import Renderer, RenderError

_MAX_ROWS = 20
_SHORTEST_PREFIX = 4
_IDS = ("source", "source_file", "source_row")


class Appearance(Struct):
    """The document as a row of one source."""

    facts: dict[str, Any]  # its row of `documents`
    meaning: str | None  # of its outcome
    pool: dict[str, Any] | None  # its source's row of `pools`
    screenings: list[dict[str, Any]]
    verdicts: list[dict[str, Any]]


class Story(Struct):
    doc_id: str | None
    rows: list[Appearance]  # a selected one first
    n_rows: int  # more than `rows` holds, if it has very many copies
    conversation: Conversation | None = None  # as the first row ships
    text: str | None = None
    trained_spans: list[tuple[int, int]] | None = None  # characters of `text`
    why_no_text: str | None = None


def story_of(reference: str, snapshot: Snapshot, source: str | None) -> Story:
    snapshot.check_has_origins()
    found = _find(reference.strip(), snapshot, source)
    first = found[0]
    origin = SourceOrigin.unpacked(first["source_origin"])
    rows = [_appearance(row, snapshot, is_mix=bool(origin.counting)) for row in found]
    story = Story(first["doc_id"], rows, first["n_found"])
    try:
        story.conversation = _conversation(first, origin, snapshot)
        if origin.counting:
            template = origin.counting.template
            story.text, spans = Renderer(template).render(story.conversation)
            story.trained_spans = spans if template.marks_generation else None
    except CurateError as error:
        story.why_no_text = str(error)
    except RenderError as error:
        story.why_no_text = f"The template fails on it: {error}"
    return story


def _find(reference: str, snapshot: Snapshot, source: str | None) -> list[Row]:
    wanted: Row = dict.fromkeys(["prefix", "file", "path", "row"])
    if place := re.fullmatch(r"(.+):(\d{1,18})", reference):
        path = path_key(Path(place[1]).expanduser())
        wanted |= {"file": place[1].removeprefix("./"), "path": path, "row": int(place[2])}
    elif re.fullmatch(rf"[0-9a-fA-F]{{{_SHORTEST_PREFIX},32}}", reference):
        wanted["prefix"] = reference.lower()
    else:
        raise CurateError(
            f'"{reference}" names no document. Give a doc_id, {_SHORTEST_PREFIX} or more of its '
            "first characters, or FILE:LINE."
        )
    found = snapshot.database.rows("story_rows", **wanted, source=source, limit=_MAX_ROWS)
    if not found:
        where = f"the source {source}" if source else str(snapshot.workspace.root)
        raise CurateError(
            f"There is no document {reference} in {where}. The table `documents` lists each "
            f"doc_id, source, source_file and source_row.{snapshot.note_on_traces()}"
        )
    if len(choices := found[0]["choices"]) > 1:
        raise CurateError(f"{reference} fits several: {', '.join(choices)}. Give more of it.")
    return found


def _appearance(row: Row, snapshot: Snapshot, *, is_mix: bool) -> Appearance:
    def related(table: str) -> list[Row]:
        ids = {name: row[name] for name in _IDS}
        return snapshot.database.rows("story_details", {"table": table}, **ids)

    [facts] = related("documents")
    if not is_mix:
        return Appearance(facts, row["meaning"], None, [], [])
    [pool] = snapshot.database.rows("story_pool", source=row["source"])
    verdicts = sorted(related("verdicts"), key=lambda each: (each["screen"], each["chunk_index"]))
    return Appearance(facts, row["meaning"], pool, related("screenings"), verdicts)


def _conversation(row: Row, origin: SourceOrigin, snapshot: Snapshot) -> Conversation:
    if not row["doc_id"]:
        raise CurateError("The row holds no conversation.")
    workspace = snapshot.workspace
    if row["part"] and (part := workspace.candidates / row["part"]).exists():
        texts = pq.ParquetFile(part).read(TEXT_SCHEMA.names)
        return conversations_in(texts.slice(row["part_row"], 1))[0]
    file = source_file(row["file_origin"], origin, workspace)
    [conversation] = file.fetch([Locator(row["source_row"], row["byte_offset"], row["n_bytes"])])
    return origin.counting.prompts.apply(conversation)[0] if origin.counting else conversation
