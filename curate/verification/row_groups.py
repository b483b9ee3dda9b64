"""The workers' side: check one row group, and leave what the checks across rows need of it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from curate.conversation import TEXT_SCHEMA, Conversation
from curate.measure.candidates import loaded_counter, loaded_renderer
from curate.output.manifest import Shard
from curate.rules.routing import Router, passages
from curate.rules.text_rules import TextRules
from curate.scan.facts import Facts, facts_batch, facts_of
from curate.sources.dialects.turns import Turns
from curate.sources.reading import Document
from curate.sources.record import Locator
from curate.tokens.omissions import check_nothing_is_dropped, lost_reasoning_chars
from curate.tokens.template import ChatTemplate, RenderError
from curate.tokens.tokenizer_files import TokenizerFiles
from curate.verification.identity import identity_fault, may_be_joined
from curate.verification.result import Failure
from curate.verification.schema import MIX_FACTS, READ_ERRORS, unreadable

Row = dict[str, Any]
ROWS_SCHEMA = pa.schema(
    MIX_FACTS
    | dict.fromkeys(["file", "config", "split", "split_hash"], pa.string())
    | dict.fromkeys(["file_row", "copy_index", "lost_cot_chars"], pa.int64())
    | dict.fromkeys(["text_digest", "columns_digest"], pa.binary())
    | {"routed_to": pa.list_(pa.string())}
)
_pack = msgspec.msgpack.Encoder(enc_hook=str).encode


@dataclass(frozen=True)
class Claims:
    """What the manifest says of every document."""

    tokenizer: TokenizerFiles
    template: ChatTemplate | None  # None if its file is damaged
    text_rules: TextRules
    prompts: list[str]
    routers: dict[str, Router]
    max_tokens: int
    require_reasoning: bool


class GroupTask(NamedTuple):
    claims: Claims
    folder: Path
    shard: Shard
    group: int
    first_row: int
    n_bytes: int
    rows_path: Path
    facts_path: Path


@dataclass
class GroupResult:
    was_read: bool = True
    failures: list[Failure] = field(default_factory=list)
    n_documents: int = 0
    n_tokens: int = 0
    n_unknown_ids: int = 0


def check_group(task: GroupTask) -> GroupResult:
    shard = task.shard
    try:
        with pq.ParquetFile(task.folder / shard.path) as file:
            table = file.read_row_group(task.group, use_threads=False)
        table.validate(full=True)
    except READ_ERRORS as error:
        return GroupResult(False, [unreadable(shard.path, error)])
    result, rows, originals, conversations = GroupResult(), [], [], []
    for number, columns in enumerate(table.to_pylist(), task.first_row):
        text = {name: columns.pop(name) for name in TEXT_SCHEMA.names}
        rows.append(row := _narrow_row(shard, number, columns, text))
        # Each document is examined once. Its other rows must have the digests of that one.
        if shard.config == "default" and not row["copy_index"]:
            try:
                conversations.append(msgspec.convert(text, Conversation))
                originals.append(row)
            except msgspec.ValidationError as error:
                result.failures.append(_failure(row, "schema", f"is no conversation: {error}"))
    if originals:
        result.failures += _search(task.claims, originals, conversations)
        result.failures += _route(task.claims, originals, conversations)
        for row, conversation in zip(originals, conversations, strict=True):
            result.failures += _identify(task.claims, row, conversation, result)
            result.failures += _count(task.claims, row, conversation, result)
        facts = facts_batch(list(map(_facts, originals, conversations)))
        pq.write_table(pa.table(facts), task.facts_path)
    pq.write_table(pa.Table.from_pylist(rows, ROWS_SCHEMA), task.rows_path)
    return result


def _narrow_row(shard: Shard, number: int, columns: Row, text: Row) -> Row:
    copy_index = columns.pop("copy_index", 0)
    return {name: columns[name] for name in MIX_FACTS} | {
        "file": shard.path,
        "file_row": number,
        "config": shard.config,
        "split": shard.split,
        "split_hash": columns.get("split_hash"),
        "copy_index": copy_index,
        "text_digest": xxhash.xxh3_128_digest(_pack(text)),
        "columns_digest": xxhash.xxh3_128_digest(_pack(columns)),
        "routed_to": [],
    }


def _failure(row: Row, check: str, cause: str) -> Failure:
    return Failure(check, cause, row["file"], row["file_row"], row["doc_id"])


def _search(
    claims: Claims, rows: list[Row], conversations: list[Conversation]
) -> Iterator[Failure]:
    for row, found in zip(rows, claims.text_rules.search(conversations), strict=True):
        if found.forbidden_name:
            yield _failure(row, "rules", f'identity: holds "{found.forbidden_name}"')
        if found.control_token:
            yield _failure(row, "rules", f'control_token: holds "{found.control_token}"')


def _route(claims: Claims, rows: list[Row], conversations: list[Conversation]) -> Iterator[Failure]:
    for screen, router in claims.routers.items():
        phrases = router.route(conversations)
        for row, conversation, phrase in zip(rows, conversations, phrases, strict=True):
            is_routed = phrase is not None
            # With nothing to read there is no chunk, and so no verdict.
            if is_routed and passages(conversation, router.fields):
                row["routed_to"].append(screen)
            if screen == "vea" and row["vea_regex_hit"] != is_routed:
                found = f'flags "{phrase}"' if is_routed else "flags nothing"
                cause = f"vea_regex_hit is {row['vea_regex_hit']}, but the router {found}"
                yield _failure(row, "screens", cause)


def _identify(
    claims: Claims, row: Row, conversation: Conversation, result: GroupResult
) -> Iterator[Failure]:
    doc_id, prompt_id = row["doc_id"], row["system_prompt_id"]
    if cause := identity_fault(conversation, doc_id, prompt_id, claims.prompts):
        yield _failure(row, "text", cause)
    if may_be_joined(conversation, prompt_id):
        result.n_unknown_ids += conversation.doc_id() != doc_id


def _count(
    claims: Claims, row: Row, conversation: Conversation, result: GroupResult
) -> Iterator[Failure]:
    if not claims.template:
        return
    renderer = loaded_renderer(claims.template)
    try:
        rendering = renderer.render(conversation)
        check_nothing_is_dropped(renderer, conversation)
    except RenderError as error:
        yield _failure(row, "rules", f"template_error: {error!s:.300}")
        return
    n_tokens, n_trained = loaded_counter(claims.tokenizer, reference_only=True).count(rendering)
    result.n_documents += 1
    result.n_tokens += n_tokens
    trained = n_trained if claims.template.marks_generation else None
    for column, count in {"n_tokens": n_tokens, "n_trained_tokens": trained}.items():
        if row[column] != count:
            yield _failure(row, "counts", f"{column} is {row[column]}, but the count is {count}")
    if n_tokens > claims.max_tokens:
        cause = f"too_long: {n_tokens} tokens; the limit is {claims.max_tokens}"
        yield _failure(row, "rules", cause)
    row["lost_cot_chars"] = lost = lost_reasoning_chars(conversation, rendering.text)
    if lost and claims.require_reasoning:
        yield _failure(row, "rules", f"the template leaves out {lost} characters of its reasoning")


def _facts(row: Row, conversation: Conversation) -> Facts:
    """As the scan would note them, so that sql/facts.sql can apply the structure rules."""
    turns = Turns()
    turns.declare(msgspec.to_builtins(conversation.tools))
    for message in conversation.messages:
        if message.tool_calls:
            turns.calls(msgspec.to_builtins(message.tool_calls))
        turns.messages.append(message)
    document = Document(conversation, row["doc_id"], turns, None, {}, "curate export", None)
    return facts_of(row["file"], Locator(row["file_row"], 0, 0), document)
