"""OpenCode: messages made of parts, in an export or in opencode.db."""

from pathlib import Path
from sqlite3 import Connection

from curate.sources.dialects.text import as_text
from curate.sources.dialects.turns import Turns, joined
from curate.sources.logs.database import rows
from curate.sources.logs.log import (
    Window,
    around_compactions,
    decode_stored,
    new_turns,
    worth_keeping,
)
from curate.sources.record import Record

TABLES = ("session", "message", "part")
# OpenCode puts the content of these into a text part of its own.
_INLINED = ("text/plain", "application/x-directory")


def recognises(record: Record) -> bool:
    messages = record.get("messages")
    if type(record.get("info")) is not dict or type(messages) is not list:
        return False
    return bool(messages) and type(messages[0]) is dict and {"info", "parts"} <= messages[0].keys()


def stored_windows(path: Path, database: Connection, session: Record) -> list[Window]:
    query = "select id, data from message where session_id = ? order by time_created, id"
    messages = {
        row["id"]: {"info": decode_stored(row["data"]) | {"id": row["id"]}, "parts": []}
        for row in rows(database, query, session["id"])
    }
    query = "select id, message_id, data from part where session_id = ?"
    # To sort them, SQLite would copy all of their text.
    for row in sorted(rows(database, query, session["id"]), key=lambda row: row["id"]):
        if message := messages.get(row["message_id"]):
            message["parts"].append(decode_stored(row["data"]) | {"id": row["id"]})
    revert = session.get("revert") and decode_stored(session["revert"])
    return windows({"info": session | {"revert": revert}, "messages": list(messages.values())})


def windows(export: Record) -> list[Window]:
    info = export["info"]
    parts = around_compactions(_with_summaries(_not_reverted(export)), _kept)
    found = [(0, Window(_turns(part), info.get("id"), info)) for part in parts or [[]]]
    return [window for _, window in worth_keeping(found)]


def _not_reverted(export: Record) -> list[Record]:
    """Undone messages stay in the store until the next prompt."""
    revert, messages = export["info"].get("revert") or {}, export["messages"]
    for at, message in enumerate(messages):
        if revert and message["info"].get("id") == revert.get("messageID"):
            ids = [part.get("id") for part in message["parts"]]
            cut = ids.index(revert["partID"]) if revert.get("partID", "") in ids else 0
            return [*messages[:at], *([message | {"parts": message["parts"][:cut]}] if cut else [])]
    return list(messages)


def _with_summaries(messages: list[Record]) -> list[Record]:
    """A compaction is a request and the summary that answers it. They become one user message."""
    result = []
    request: Record = {}
    for message in messages:
        info = message["info"]
        if asked := [part for part in message["parts"] if part.get("type") == "compaction"]:
            request = asked[0]
        elif info.get("role") != "assistant" or info.get("summary") is not True:
            result.append(message)
        elif not info.get("error"):
            marks = {"role": "user", "tail": request.get("tail_start_id") or ""}
            result.append(message | {"info": info | marks})
    return result


def _kept(message: Record, before: list[Record]) -> list[Record] | None:
    if "tail" not in message["info"]:
        return None
    ids = [earlier["info"].get("id") for earlier in before]
    return before[ids.index(message["info"]["tail"]) :] if message["info"]["tail"] in ids else []


def _turns(messages: list[Record]) -> Turns:
    turns = new_turns()
    stated = next(filter(None, (message["info"].get("system") for message in messages)), "")
    turns.say("system", joined(*stated) if type(stated) is list else as_text(stated))
    for message in messages:
        info, parts = message["info"], message["parts"]
        if info.get("role") == "user":
            turns.say("user", joined(*(_user_text(part, turns) for part in parts)))
        else:
            _reply(parts, turns)
            error = (info.get("error") or {}).get("name")
            turns.note_stop("aborted" if error == "MessageAbortedError" else error and "error")
            turns.note_stop(info.get("finish"))
    return turns


def _user_text(part: Record, turns: Turns) -> str:
    if part.get("type") == "file" and part.get("mime") not in _INLINED:
        turns.note_loss(f"an attached {as_text(part.get('mime')) or 'file'} cannot be kept as text")
        return "[image]" if str(part.get("mime")).startswith("image/") else "[attachment]"
    if part.get("type") == "subtask":
        return as_text(part.get("prompt"))
    return (
        as_text(part.get("text")) if part.get("type") == "text" and not part.get("ignored") else ""
    )


def _reply(parts: list[Record], turns: Turns) -> None:
    """A tool part holds both call and result. Whatever follows a run of them is a new reply."""
    called: list[Record] = []
    for part in [*parts, {"type": "step-start"}]:
        kind = part.get("type")
        if kind == "tool":
            call = {"id": part.get("callID"), "name": part.get("tool")}
            calls = turns.calls(call | {"arguments": part["state"].get("input")})
            turns.reply(calls=calls, joins=True)
            called.append(part)
        elif kind == "step-start" or (kind in ("text", "reasoning") and part.get("text")):
            for tool in called:
                _result(tool, turns)
            called.clear()
            if kind == "text":
                turns.reply(part["text"], joins=True)
            elif kind == "reasoning" and part["text"] != "[REDACTED]":
                turns.reply(trace=part["text"], joins=True)


def _result(part: Record, turns: Turns) -> None:
    state = part["state"]
    if state.get("status") in ("completed", "error"):
        failed = state["status"] == "error"
        attached = (_user_text(file, turns) for file in state.get("attachments") or ())
        output = as_text(state.get("error" if failed else "output"))
        turns.result("\n\n".join([output, *attached]), part.get("callID"), part.get("tool"), failed)
