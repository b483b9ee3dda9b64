"""The narrow facts that the scan keeps of a record, in place of its text."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import xxhash

from curate.conversation import Tool
from curate.sources.dialects.tools import SHARED_TOOL_LISTS
from curate.sources.reading import Document
from curate.sources.record import BadRecord, Locator

SCHEMA = pa.schema(
    {
        "file_key": pa.string(),
        "source_row": pa.int64(),
        "byte_offset": pa.int64(),
        "n_bytes": pa.int64(),
        "read_outcome": pa.string(),
        "read_detail": pa.string(),
        "doc_id": pa.string(),
        "prompt_id": pa.string(),
        "n_messages": pa.int32(),
        "n_user_turns": pa.int32(),
        "n_tools": pa.int32(),
        "n_tool_calls": pa.int32(),
        "has_system_prompt": pa.bool_(),
        "n_chars": pa.int64(),
        "answer_chars": pa.int64(),
        "cot_lengths_chars": pa.list_(pa.int64()),
        # The first message, counted from 1, with each fault. sql/facts.sql decides what follows.
        "untraced_at": pa.int32(),
        "unanswered_at": pa.int32(),
        "empty_user_at": pa.int32(),
        "repeated_assistant_at": pa.int32(),
        "undeclared_tool": pa.string(),
        "tool_problem": pa.string(),
        "dialect": pa.string(),
        "session_id": pa.string(),
        "session_key": pa.string(),
        "redactions": pa.map_(pa.string(), pa.int32()),
        "carried": pa.map_(pa.string(), pa.string()),
    }
)
Facts = tuple[Any, ...]
_seen_tools: dict[int, tuple[list[Tool], tuple[Sequence[str], int]]] = {}


def facts_of(file_key: str, locator: Locator, row: Document | BadRecord) -> Facts:
    """One value for each field of SCHEMA."""
    if isinstance(row, BadRecord):
        known = (file_key, *locator, row.outcome, _detail(str(row)))
        return known + (None,) * (len(SCHEMA) - len(known))

    messages = row.conversation.messages
    tools = row.conversation.tools
    tool_names, n_chars = _declared(tools) if tools else ((), 0)
    n_user_turns = n_tool_calls = answer_chars = 0
    has_system_prompt, prompt_id = False, None
    cot_lengths = []
    untraced_at = unanswered_at = empty_user_at = repeated_at = undeclared = previous = None
    for position, message in enumerate(messages, 1):
        role, content = message.role, message.content
        size = len(content)
        has_content = size > 0 and not content.isspace()
        n_chars += size
        if role == "assistant":
            answer_chars += size
            cot_lengths.append(len(trace := message.reasoning_content or ""))
            if not trace:
                untraced_at = untraced_at or position
            calls = message.tool_calls
            if not has_content and not calls:
                unanswered_at = unanswered_at or position
            if previous == "assistant":
                repeated_at = repeated_at or position
            for call in calls or ():
                n_tool_calls += 1
                n_chars += len(call.function.name) + len(call.function.arguments)
                if call.function.name not in tool_names:
                    undeclared = undeclared or call.function.name
        elif role == "user":
            n_user_turns += has_content
            prompt_id = prompt_id or xxhash.xxh3_128_hexdigest(content.strip().encode())
            if not has_content:
                empty_user_at = empty_user_at or position
        elif role == "system":
            has_system_prompt = True
        previous = role
    outcome, loss = "unsupported_content", row.turns.loss
    if not row.is_fully_redacted:
        outcome, loss = "unredacted", "the model of the LLM pass did not answer for all of it"
    return (
        file_key,
        *locator,
        loss and outcome,
        loss and _detail(loss),
        row.doc_id,
        prompt_id,
        len(messages),
        n_user_turns,
        len(tool_names),
        n_tool_calls,
        has_system_prompt,
        n_chars + sum(cot_lengths),
        answer_chars,
        cot_lengths,
        untraced_at,
        unanswered_at,
        empty_user_at,
        repeated_at,
        undeclared,
        row.turns.tool_problem,
        row.dialect,
        row.session_id,
        row.session_key,
        row.redactions,
        row.carried,
    )


def _declared(tools: list[Tool]) -> tuple[Sequence[str], int]:
    """Their names, and the characters of their definitions. Rows share a few long lists."""
    if id(tools) not in _seen_tools:
        if len(_seen_tools) >= SHARED_TOOL_LISTS:
            _seen_tools.clear()
        functions = [tool.function for tool in tools]
        texts = (text for f in functions for text in (f.name, f.description, f.parameters) if text)
        # Held here, the list cannot give its id to another.
        _seen_tools[id(tools)] = tools, ([f.name for f in functions], sum(map(len, texts)))
    return _seen_tools[id(tools)][1]


def _detail(text: str) -> str:
    return text[:500].encode(errors="replace").decode()


def facts_batch(rows: list[Facts]) -> pa.RecordBatch:
    columns = list(zip(*rows, strict=True))
    return pa.record_batch(columns, schema=SCHEMA)
