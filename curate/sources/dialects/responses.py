"""The items of OpenAI's Responses API, which Codex logs too."""

from curate.sources.dialects import blocks, chat
from curate.sources.dialects.text import as_text
from curate.sources.dialects.turns import Turns, joined
from curate.sources.record import Record


def is_item(entry: Record) -> bool:
    kind = entry.get("type")
    if kind == "message":
        # Anthropic's replies have this type too, and blocks of their own.
        return "stop_reason" not in entry
    if type(kind) is not str or entry.get("role"):
        return False
    return kind == "reasoning" or kind.endswith(("_call", "_output"))


def read(item: Record, turns: Turns) -> None:
    """All that the model wrote between two inputs is one message, in whatever order it came."""
    turns.note_dialect("OpenAI Responses")
    kind = item["type"]
    if kind == "message" and str(item.get("role")).lower() == "assistant":
        parts = blocks.read(item.get("content"), turns)
        turns.reply(parts.text, parts.trace, parts.calls, joins=True)
        turns.note_stop(item.get("status"))
    elif kind == "message":
        chat.read(item, turns)
    elif kind == "reasoning":
        stated = item.get("content") or item.get("summary") or []
        parts_of_trace = stated if type(stated) is list else [stated]
        if trace := joined(*[blocks.text([part], turns) for part in parts_of_trace]):
            turns.reply(trace=trace, joins=True)
    elif kind.endswith("_output"):
        output = item.get("output", item.get("tools"))
        if type(output) is dict and output.keys() <= {"content", "success"}:  # early Codex
            output = output.get("content")
        turns.result(blocks.result_text(output, turns), item.get("call_id"))
    else:
        _call(item, turns)


def _call(item: Record, turns: Turns) -> None:
    kind = item["type"]
    call_id = item.get("call_id") or item.get("id")
    name = item.get("name") or (None if kind == "function_call" else kind.removesuffix("_call"))
    if kind == "custom_tool_call":
        arguments = {"input": as_text(item.get("input"))}
    else:
        arguments = item.get("arguments") or item.get("action") or {}
    calls = turns.calls({"id": call_id, "name": name, "arguments": arguments})
    turns.reply(calls=calls, joins=True)
    if kind == "mcp_call":
        error = item.get("error")
        turns.result(as_text(error or item.get("output")), call_id, failed=bool(error))
    elif kind != "function_call" and not item.get("call_id"):
        turns.note_loss(f"the provider ran a {kind}, whose result the record does not hold")
