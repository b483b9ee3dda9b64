"""pi and OpenClaw: a header, then a tree of entries."""

from pathlib import Path

from curate.sources.dialects import blocks
from curate.sources.dialects.text import as_text
from curate.sources.dialects.turns import Turns
from curate.sources.logs.log import (
    Line,
    Window,
    ancestry,
    around_compactions,
    new_turns,
    worth_keeping,
)
from curate.sources.record import Record

BODIES = {"message": "message"}
# pi's own words round a summary, as the model gets them.
_SUMMARIES = {
    "compaction": "The conversation history before this point was compacted into the following "
    "summary:\n\n<summary>\n{}\n</summary>",
    "branch_summary": "The following is a summary of a branch that this conversation came back "
    "from:\n\n<summary>\n{}</summary>",
}
# OpenClaw notes what it sent to a chat as if a model had said it.
_NOT_MODELS = ("delivery-mirror", "gateway-injected")


def recognises(record: Record) -> bool:
    kind = record.get("type")
    is_header = kind == "session" and "messages" not in record and "id" in record
    return is_header or (kind == "message" and type(record.get("message")) is dict)


def windows(path: Path, lines: list[Line]) -> list[tuple[int, Window]]:
    header = lines[0].record if lines[0].record.get("type") == "session" else {}

    def kept(line: Line, before: list[Line]) -> list[Line] | None:
        if line.record.get("type") != "compaction":
            return None
        first_id, index = map(line.record.get, ("firstKeptEntryId", "firstKeptEntryIndex"))
        first = lines[index] if type(index) is int and 0 <= index < len(lines) else None
        for at, earlier in enumerate(before):
            if earlier is first or (first_id and earlier.record.get("id") == first_id):
                return before[at:]
        return []

    parts = around_compactions(_current_branch(lines[bool(header) :]), kept)
    return worth_keeping(
        [(p[0].number, Window(_turns(p), header.get("id"), header)) for p in parts]
    )


def _current_branch(lines: list[Line]) -> list[Line]:
    """An entry without a link belongs where it stands."""
    parents: dict[int, int | None] = {}
    by_id: dict[str, int] = {}
    last = None
    for at, line in enumerate(lines):
        record = line.record
        if "parentId" in record:
            link = record["parentId"]
            parents[at] = None if link is None else by_id.get(link, last)
            last = at
        if "id" in record:
            by_id[record["id"]] = at if at in parents else last  # type: ignore[assignment]
    path = set() if last is None else set(ancestry(last, parents))
    branch, is_on_path = [], True
    for at, line in enumerate(lines):
        is_on_path = at in path if at in parents else is_on_path
        if is_on_path:
            branch.append(line)
    return branch


def _turns(lines: list[Line]) -> Turns:
    turns = new_turns()
    last_reply = next((line for line in reversed(lines) if _role(line) == "assistant"), None)
    for at, line in enumerate(lines):
        entry = line.record
        kind, role, message = entry.get("type"), _role(line), entry.get("message") or entry
        if kind == "branch_summary" or (kind == "compaction" and not at):
            turns.say("user", _SUMMARIES[kind].format(as_text(entry.get("summary"))))
        elif kind == "custom_message" or role in ("user", "custom", "hookMessage"):
            turns.say("user", blocks.text(message.get("content"), turns))
        elif role == "assistant" and message.get("model") not in _NOT_MODELS:
            _reply(message, turns, is_last=line is last_reply)
        elif role == "toolResult":
            output = blocks.result_text(message.get("content") or "", turns)
            turns.result(output, *map(message.get, ("toolCallId", "toolName", "isError")))
        elif role == "bashExecution" and not message.get("excludeFromContext"):
            turns.say("user", _command(message))
    return turns


def _role(line: Line) -> str | None:
    return line.record["message"].get("role") if line.record.get("type") == "message" else None


def _reply(message: Record, turns: Turns, *, is_last: bool) -> None:
    reason = message.get("stopReason")
    turns.note_stop(reason)
    if reason in ("aborted", "error"):
        if not is_last:  # pi leaves a broken reply out of later requests
            return
        turns.note_loss("the last reply broke off")
    parts = blocks.read(message.get("content"), turns)
    reply = turns.reply(parts.text, parts.trace, parts.calls, joins=True)
    if reply.content.startswith("<final>") and reply.content.rstrip().endswith("</final>"):
        reply.content = reply.content.rstrip()[len("<final>") : -len("</final>")].strip()


def _command(message: Record) -> str:
    """A command that the user ran."""
    output, code = message.get("output"), message.get("exitCode")
    shown = f"```\n{as_text(output)}\n```" if output else "(no output)"
    ending = f"\n\nCommand exited with code {as_text(code)}" if code else ""
    ending = "\n\n(command cancelled)" if message.get("cancelled") else ending
    return f"Ran `{as_text(message.get('command'))}`\n{shown}{ending}"
