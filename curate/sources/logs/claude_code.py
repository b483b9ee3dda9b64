"""Claude Code: a tree of lines, in which one reply may take several."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from curate.sources.dialects import blocks
from curate.sources.dialects.text import as_text
from curate.sources.dialects.turns import Turns, joined
from curate.sources.logs.log import Line, Window, ancestry, new_turns, worth_keeping
from curate.sources.record import Record

BODIES = {"user": "message", "assistant": "message", "attachment": "attachment"}
_SPEAKERS = ("user", "assistant")
_BOOKKEEPING = ("file-history-snapshot", "queue-operation", "permission-mode")
_LOCAL_COMMAND = ("<command-name>", "<command-message>", "<local-command-", "<bash-")


def recognises(record: Record) -> bool:
    kind = record.get("type")
    if kind in _SPEAKERS:
        return type(record.get("message")) is dict
    return kind in _BOOKKEEPING or "leafUuid" in record or ("sessionId" in record and bool(kind))


def windows(path: Path, lines: list[Line]) -> list[tuple[int, Window]]:
    found = []
    for thread in _not_rewound(list(_threads(lines))):
        first = thread[0].record
        session_id = first.get("sessionId")
        if session_id and _sub_agent(first):
            session_id = (
                f"{as_text(session_id)}/{as_text(first.get('agentId') or first.get('uuid'))}"
            )
        for part in _between_boundaries(thread):
            window = Window(_turns(part), session_id, first, relatives=partial(_relatives, path))
            found.append((part[0].number, window))
    return worth_keeping(found)


def _relatives(path: Path) -> Iterator[str]:
    """A session's sub-agents, or a sub-agent's session."""
    if path.parent.name == "subagents":
        files = [path.parents[1].with_name(f"{path.parents[1].name}.jsonl")]
    else:
        files = sorted((path.with_suffix("") / "subagents").glob("*.jsonl"))
    return (file.read_text(errors="replace") for file in files if file.is_file())


def _sub_agent(record: Record) -> object:
    return record.get("parent_tool_use_id") or bool(record.get("isSidechain"))


def _not_rewound(threads: list[list[Line]]) -> list[list[Line]]:
    """Rewinding the first prompt starts a new tree. So did /clear, but not with a prompt."""
    kept, restarted = [], set()
    for thread in reversed(threads):
        first = thread[0].record
        session_id = None if _sub_agent(first) else first.get("sessionId")
        if session_id not in restarted:
            kept.append(thread)
        if session_id and first.get("type") == "user" and not first.get("isCompactSummary"):
            text = blocks.text(first["message"].get("content"), new_turns())
            restarted |= set() if _is_added(first, text) else {session_id}
    return kept[::-1]


def _is_added(record: Record, text: str) -> bool:
    return bool(record.get("isMeta")) or text.lstrip().startswith(_LOCAL_COMMAND)


def _threads(lines: list[Line]) -> Iterator[list[Line]]:
    """For each root, the way to its newest message. Other branches were rewound."""
    parents: dict[int, int | None] = {}
    roots: dict[int, int] = {}
    members: dict[int, list[int]] = defaultdict(list)
    leaves: dict[int, int] = {}
    by_uuid: dict[str, int] = {}
    previous: dict[object, int] = {}
    for at, line in enumerate(lines):
        record = line.record
        uuid, kind, is_side = record.get("uuid"), record.get("type"), _sub_agent(record)
        is_message = kind in _SPEAKERS
        if uuid in by_uuid or not (uuid or is_message):  # a resumed session writes lines again
            continue
        link = record.get("parentUuid") or record.get("logicalParentUuid")
        is_root = not link and "parentUuid" in record and kind != "assistant"
        parents[at] = parent = None if is_root else by_uuid.get(link or "", previous.get(is_side))
        roots[at] = root = at if parent is None else roots[parent]
        members[root].append(at)
        previous[is_side] = at
        if uuid:
            by_uuid[uuid] = at
        if is_message:
            leaves[root] = at
    for root, leaf in leaves.items():
        yield _with_parallel_calls(set(ancestry(leaf, parents)), members[root], lines)


def _with_parallel_calls(path: set[int], tree: list[int], lines: list[Line]) -> list[Line]:
    """Each result hangs on its own call, so one way through the tree passes some of them by."""
    if len(path) == len(tree):
        return [lines[at] for at in tree]
    replies = {_reply_id(lines[at].record) for at in path} - {None}
    path |= {at for at in tree if _reply_id(lines[at].record) in replies}
    waiting = {b.get("id") for at in path for b in _blocks(lines[at].record, "tool_use")}
    for at in [*path, *reversed(tree)]:
        answered = {b.get("tool_use_id") for b in _blocks(lines[at].record, "tool_result")}
        if answered & waiting:
            path.add(at)
            waiting -= answered
    return [lines[at] for at in sorted(path)]


def _reply_id(record: Record) -> str | None:
    return record["message"].get("id") if record.get("type") == "assistant" else None


def _blocks(record: Record, kind: str) -> list[Record]:
    content = record["message"].get("content") if record.get("type") in _SPEAKERS else None
    return [b for b in content if b.get("type") == kind] if type(content) is list else []


def _between_boundaries(thread: list[Line]) -> list[list[Line]]:
    parts: list[list[Line]] = [[]]
    for line in thread:
        record = line.record
        content = record["message"].get("content") if record.get("type") == "user" else None
        is_clear = type(content) is str and content.startswith("<command-name>/clear<")
        if record.get("subtype") == "compact_boundary" or (is_clear and not record.get("isMeta")):
            parts.append([])
        else:
            parts[-1].append(line)
    return [part for part in parts if part]


def _turns(lines: list[Line]) -> Turns:
    turns = new_turns()
    # What Claude Code added in the user's name. The model gets it with the next prompt.
    added: list[str] = []
    for record in _replies_together(lines):
        kind, message = record.get("type"), record.get("message", {})
        if kind == "attachment" and record["attachment"].get("type") == "queued_command":
            kind, message = "user", {"content": record["attachment"].get("prompt")}
        if kind == "assistant" and message.get("model") == "<synthetic>":
            turns.note_stop("error" if record.get("isApiErrorMessage") else None)
        elif kind == "assistant":
            if added:
                prompt = turns.messages.pop().content if turns.last_role == "user" else ""
                turns.say("user", joined(prompt, *added))
                added.clear()
            parts = blocks.read(message.get("content"), turns)
            turns.reply(parts.text, parts.trace, parts.calls, joins=True)
            turns.note_stop(message.get("stop_reason"))
        elif kind == "user":
            text = blocks.text(message.get("content"), turns)
            if _is_added(record, text):
                added.append(text)
            elif text.strip():
                turns.say("user", joined(*added, text) if added else text)
                added.clear()
    return turns


def _replies_together(lines: list[Line]) -> list[Record]:
    """A call's result may be written before the rest of the reply that made the call."""
    groups: dict[str | int, list[Record]] = defaultdict(list)
    for line in lines:
        groups[_reply_id(line.record) or line.number].append(line.record)
    return [record for group in groups.values() for record in group]
