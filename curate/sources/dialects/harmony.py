"""gpt-oss's Harmony format: messages with channels, as data or as rendered text."""

import re
from functools import lru_cache
from typing import Any

from curate.sources.dialects import blocks
from curate.sources.dialects.harmony_tools import split_namespace
from curate.sources.dialects.text import as_text
from curate.sources.dialects.turns import Turns, joined
from curate.sources.record import BadRecord, Record

OPENERS = ("<|start|>", "<|channel|>")
_END = re.compile(r"<\|(?:end|call|return)\|>")
_AUTHOR = re.compile(r"\s*(?:<\|start\|>)?\s*(?!to=)([^\s<]*)")
_CHANNEL = re.compile(r"<\|channel\|>(\w+)")
_RECIPIENT = re.compile(r"\bto=([^\s<]+)")
_DEFAULT_IDENTITY = "You are ChatGPT, a large language model trained by OpenAI."
_SETTINGS = re.compile(r"^(?:Knowledge cutoff:|Current date:|Reasoning:|# Valid channels)", re.M)
_CHANNELS = ("analysis", "commentary", "final")


def is_message(entry: Record) -> bool:
    author, recipient = entry.get("author"), str(entry.get("recipient"))
    if "role" not in entry:
        return type(author) is dict and "role" in author
    if entry.get("channel") in _CHANNELS or recipient.startswith("functions."):
        return True
    content = entry.get("content")
    if type(content) is not list or not content or type(content[0]) is not dict:
        return False
    return content[0].get("type") in ("system_content", "developer_content")


def read(entry: Record, turns: Turns) -> None:
    """A message as `openai_harmony` writes it."""
    author = entry["author"] if type(entry.get("author")) is dict else entry
    role, content = as_text(author.get("role")).lower(), entry.get("content")
    if type(content) is dict:
        content = content.get("parts", [content])
    if role in ("system", "developer") and type(content) is list:
        text = joined(*(_instructions(part, turns) for part in content))
    else:
        text = blocks.text(content, turns)
    speaker = (author.get("name") or "functions.") if role == "tool" else role
    _add(speaker, entry.get("channel"), entry.get("recipient"), text, turns)


def read_text(text: str, turns: Turns, trace: str = "") -> None:
    """A whole conversation, or a completion, which starts inside the assistant's header."""
    if trace:
        turns.reply(trace=trace)
    *pieces, last = _END.split(text)
    if last.strip() not in ("", "<|start|>assistant"):
        pieces.append(last)
    for piece in pieces:
        header, marker, body = piece.partition("<|message|>")
        if not marker:
            raise BadRecord(f"message {len(turns.messages) + 1} has no <|message|>")
        speaker, channel, recipient = _header(header)
        if speaker == "system" and "# Valid channels" in body:
            body = _identity(_SETTINGS.split(body)[0])
        elif speaker == "developer":
            body, tools = split_namespace(body)
            turns.declare(tools)
            body = body.removeprefix("# Instructions").strip()
        _add(speaker, channel, recipient, body, turns)


@lru_cache(maxsize=1024)
def _header(text: str) -> tuple[str, str | None, str | None]:
    author, channel, to = (pattern.search(text) for pattern in (_AUTHOR, _CHANNEL, _RECIPIENT))
    return (author and author[1]) or "assistant", channel and channel[1], to and to[1]


def _add(speaker: str, channel: str | None, recipient: str | None, text: str, turns: Turns) -> None:
    turns.note_dialect("Harmony")
    if speaker in ("system", "developer"):
        turns.say("system", text)
    elif speaker == "user":
        turns.say("user", text)
    elif speaker != "assistant":
        turns.result(text, name=speaker.removeprefix("functions.") or None)
    elif recipient and recipient not in ("all", "user", "assistant"):
        # The built-in Python tool takes code, not JSON.
        is_json = recipient.startswith("functions.") or text.lstrip().startswith("{")
        name = recipient.removeprefix("functions.")
        calls = turns.calls({"name": name, "arguments": text if is_json else {"input": text}})
        turns.reply(calls=calls, joins=True)
    elif channel == "analysis":
        turns.reply(trace=text, joins=True)
    else:
        turns.reply(text, joins=True)


def _instructions(part: Any, turns: Turns) -> str:
    kind = part.get("type") if type(part) is dict else None
    if kind not in ("system_content", "developer_content"):
        return blocks.text([part], turns)
    listed = [tool for space in (part.get("tools") or {}).values() for tool in _tools_of(space)]
    earlier, turns.tools = turns.tools or [], None
    turns.declare(listed)
    turns.tools = [*earlier, *(turns.tools or ())] or None
    return joined(_identity(as_text(part.get("model_identity"))), part.get("instructions"))


def _tools_of(namespace: Record) -> list[Record]:
    prefix = "" if namespace["name"] == "functions" else namespace["name"] + "."
    tools = [tool | {"name": prefix + tool["name"]} for tool in namespace.get("tools") or ()]
    return tools or [{"name": namespace["name"], "description": namespace.get("description")}]


def _identity(text: str) -> str:
    """The default is the template's line, and no part of the conversation."""
    return "" if text.strip() == _DEFAULT_IDENTITY else text.strip()
