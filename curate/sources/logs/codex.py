"""Codex CLI: Responses items in a line each, between events that repeat them."""

from pathlib import Path

from curate.conversation import Message
from curate.sources.dialects import blocks, responses
from curate.sources.dialects.text import as_text
from curate.sources.dialects.turns import Turns, joined
from curate.sources.logs.log import Line, Window, new_turns, worth_keeping
from curate.sources.record import Record

_KINDS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
BODIES = dict.fromkeys(_KINDS, "payload")
# What Codex tells the model in the user's name.
_INJECTED = (
    "<environment_context>",
    "<user_instructions>",
    "# AGENTS.md instructions",
    "<turn_aborted>",
    "<user_shell_command>",
    "<skill>",
    "<subagent_notification>",
)


def recognises(record: Record) -> bool:
    # Before late 2025, items stood bare after a header.
    is_early = record.get("record_type") == "state"
    return is_early or (record.get("type") in _KINDS and type(record.get("payload")) is dict)


def windows(path: Path, lines: list[Line]) -> list[tuple[int, Window]]:
    metas = (line.record["payload"] for line in lines if line.record.get("type") == "session_meta")
    header = next(metas, {} if "type" in lines[0].record else lines[0].record)
    instructions = header.get("base_instructions")
    prompt = as_text(instructions.get("text") if type(instructions) is dict else instructions)
    histories: list[tuple[int, list[Record]]] = [(lines[0].number, [])]
    stops = []
    for line in lines:
        record = line.record
        kind, payload, items = record.get("type"), record.get("payload", {}), histories[-1][1]
        if kind == "compacted":
            if items and _is_summary(items[-1], as_text(payload.get("message"))):
                items.pop()
            histories.append((line.number, _replacement(payload, items)))
        elif kind == "event_msg" and payload.get("type") == "thread_rolled_back":
            prompts = [at for at, item in enumerate(items) if _is_prompt(item)]
            if undone := prompts[len(prompts) - min(len(prompts), payload["num_turns"]) :]:
                del items[undone[0] :]
        elif kind == "event_msg" and payload.get("type") in ("turn_aborted", "error"):
            stops.append((len(histories) - 1, payload["type"].removeprefix("turn_")))
        elif kind == "response_item" or (kind and kind not in _KINDS and not payload):
            items.append(payload or record)
    found = [(n, Window(_turns(prompt, items), header.get("id"), header)) for n, items in histories]
    for at, reason in stops:
        found[at][1].turns.note_stop(reason)
    return worth_keeping(found)


def _replacement(payload: Record, before: list[Record]) -> list[Record]:
    if (history := payload.get("replacement_history")) is not None:
        return list(history)
    summary = {"type": "message", "role": "user", "content": payload.get("message")}
    return [*filter(_is_prompt, before), summary]


def _is_summary(item: Record, summary: str) -> bool:
    """The model's reply to a request for a summary, which is itself not logged."""
    text = blocks.text(item.get("content"), new_turns()).strip()
    return item.get("role") == "assistant" and bool(text) and summary.rstrip().endswith(text)


def _user_text(item: Record) -> str | None:
    if item.get("type") != "message" or item.get("role") != "user":
        return None
    return blocks.text(item.get("content"), new_turns())


def _is_prompt(item: Record) -> bool:
    text = _user_text(item)
    return text is not None and not text.lstrip().startswith(_INJECTED)


def _turns(system_prompt: str, items: list[Record]) -> Turns:
    turns = new_turns()
    turns.say("system", system_prompt)
    injected: list[str] = []
    for item in items:
        kind, role = item.get("type"), item.get("role")
        if kind == "compaction":
            turns.note_loss("the summary of the earlier turns is encrypted")
        elif kind == "message" and role != "assistant":
            text = blocks.text(item.get("content"), turns)
            if role == "user" and not text.lstrip().startswith(_INJECTED):
                turns.say("user", joined(*injected, text))
                injected.clear()
            elif turns.last_role in (None, "system"):
                _add_to_system_prompt(text, turns)
            else:
                injected.append(text)
        elif responses.is_item(item):
            if injected and not str(kind).endswith("_output"):
                turns.say("user", joined(*injected))
                injected.clear()
            responses.read(item, turns)
    return turns


def _add_to_system_prompt(text: str, turns: Turns) -> None:
    before = turns.messages.pop().content if turns.messages else ""
    if whole := joined(before, text):
        turns.messages.append(Message("system", whole))
