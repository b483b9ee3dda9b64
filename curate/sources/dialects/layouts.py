"""Which of a record's fields hold its conversation, when a recipe does not say."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import Any, NamedTuple

from curate.sources.dialects import chat, harmony
from curate.sources.dialects.fields import MISSING, paths_in, pick
from curate.sources.dialects.tools import objects
from curate.sources.record import BadRecord, Record, UnknownLayout

Paths = tuple[str, ...]


class Layout(NamedTuple):
    """For each part of a conversation, the fields that hold it. A recipe calls this `columns`."""

    messages: Paths = ()
    prompt: Paths = ()
    reasoning: Paths = ()
    answer: Paths = ()
    system: Paths = ()
    history: Paths = ()
    tools: Paths = ()

    def as_yaml(self) -> str:
        def quoted(path: str) -> str:
            return path if re.fullmatch(r"[A-Za-z_][\w.]*", path) else repr(path)

        parts = (
            f"{part}: {quoted(paths[0]) if len(paths) == 1 else f'[{listed}]'}"
            for part, paths in self._asdict().items()
            if (listed := ", ".join(map(quoted, paths)))
        )
        return f"columns: {{{', '.join(parts)}}}"


class Ambiguous(BadRecord):
    def __init__(self, candidates: list[Layout]) -> None:
        self.candidates = candidates
        lines = " or ".join(f"`{layout.as_yaml()}`" for layout in candidates)
        super().__init__(f"the row can be read in several ways; give its source {lines}")


REASONING = (
    *("reasoning", "reasoning_content", "reasoning_trace", "thinking", "thinking_trajectories"),
    *("thought", "thoughts", "cot", "complex_cot", "chain_of_thought"),
)
MEDIA = ("images", "image", "videos", "video", "audios", "audio")
USUAL_NAME = "OpenAI chat"
EXPORT_MARK = "cot_lengths_chars"
_SYSTEM = ("system", "system_prompt", "system_message", "system_instruction", "systeminstruction")
_TOOLS = ("tools", "functions", "tool_defs")
_PROMPTS = ("instruction", "prompt", "question", "problem", "query", "input", "inputs", "user")
_MORE_PROMPT = ("context", "passage", "choices", "options")
_REPLIES = ("output", "completion", "response")
_ANSWERS = (*_REPLIES, "answer", "solution", "assistant", "targets", "attempt")
_TRANSCRIPTS = ("conversations", "conversation")
# How the paths into a logged request start, and the row's field that they start from.
_REQUESTS = {
    start: start.partition(".")[0]
    for start in ("responses_create_params.", "request.", "request.body.", "body.")
}
_RESPONSES = (
    *("response.output", "response.choices.0.message", "response"),
    *("response.body.output", "response.body.choices.0.message", "response.body"),
    *("output", "choices.0.message"),
)
# All that may be read of a table with `messages`.
WITH_MESSAGES = (
    *("messages", *_TRANSCRIPTS, *_PROMPTS, *_MORE_PROMPT, *_ANSWERS, *REASONING, *MEDIA),
    *(*_SYSTEM, *_TOOLS, "history", "info", "chat_template_kwargs", EXPORT_MARK),
)
_OPENS_MESSAGES = re.compile(r"""\[\s*\{\s*["'](?:role|from|content|value)["']""")
_NAMES_A_SPEAKER = re.compile(r"""["'](?:role|from)["']: ?["'](?i:user|human|system|assistant)""")
_MAX_CANDIDATES = 4


def recognise(record: Record, *, has_reasoning: bool) -> Layout:
    """With `has_reasoning`, the recipe has said which field holds that."""
    if (messages := record.get("messages")) is not None:
        layout, may_go_on = _with_messages(tuple(record))
        return _continued(layout, record) if may_go_on and _awaits_a_reply(messages) else layout
    found = candidates(record)
    if has_reasoning:
        found = list(dict.fromkeys(layout._replace(reasoning=()) for layout in found))
    if len(found) > 1:
        raise Ambiguous([as_seen(layout, record) for layout in found[:_MAX_CANDIDATES]])
    if not found:
        raise UnknownLayout(
            f"no conversation is found in {', '.join(record) or 'an empty row':.200}. Name the "
            "fields that hold it, as in `columns: {prompt: FIELD, answer: FIELD}` or "
            "`columns: {messages: FIELD.FIELD}`"
        )
    return found[0]


def candidates(record: Record) -> list[Layout]:
    """Named dialects come first, then fields that are shaped like messages, then likely names."""
    keys = tuple(record)
    if named := _named(keys):
        # A file that mixes dialects has the columns of all, and nulls in those of the others.
        filled = [n for n in named if len(named) > 1 and record[(n.messages or n.prompt)[0]]]
        return [way for layout in filled or named for way in _with_more_prompt(layout, record)]
    return _shaped(record) or _likely(keys)


def has_only_messages_and_tools(keys: Paths) -> bool:
    """Whether a row with `messages` and these keys has no other field that could be read."""
    layout, may_go_on = _with_messages(keys)
    is_plain = layout == Layout(messages=("messages",), tools=("tools",) * ("tools" in keys))
    return is_plain and not may_go_on and {*MEDIA, EXPORT_MARK}.isdisjoint(keys)


def as_seen(layout: Layout, record: Record) -> Layout:
    """Without the fields that are only looked for."""
    return Layout(
        *(tuple(p for p in paths if pick(record, p, MISSING) is not MISSING) for paths in layout)
    )


def is_present(layout: Layout, record: Record) -> bool:
    return pick(record, (layout.messages or layout.prompt)[0], MISSING) is not MISSING


@lru_cache(maxsize=1024)
def name_of(layout: Layout, dialects: tuple[str, ...]) -> str:
    """`dialects` are those that the entries turned out to be in."""
    if not layout.messages:
        is_alpaca = layout.prompt[0].lower() == "instruction"
        usual = "Alpaca" if is_alpaca else "prompt and completion"
        return ", ".join(dialects if "OpenAI Responses" in dialects else (usual, *dialects))
    name = ", ".join(dialects) or USUAL_NAME
    field = layout.messages[0].encode(errors="replace").decode()
    return name if field in ("messages", "conversations") else f"{name} under `{field}`"


def holds_messages(value: Any) -> bool:
    if type(value) is str:
        return bool(_OPENS_MESSAGES.match(value) and _NAMES_A_SPEAKER.search(value))
    if type(value) is not list or not value:
        return False
    first = value[0]
    return chat.is_message(first) or (type(first) is dict and harmony.is_message(first))


@lru_cache(maxsize=1024)
def _with_messages(keys: Paths) -> tuple[Layout, bool]:
    """The layout, and whether a field beside the messages could hold their reply."""
    key = _spellings(keys)
    return _completed(Layout(messages=("messages",)), key), bool(
        _present(key, *_ANSWERS, "choices")
    )


def _awaits_a_reply(messages: Any) -> bool:
    last = messages[-1] if type(messages) is list and messages else None
    return type(last) is dict and last.get("role") in ("user", "tool")


def _continued(layout: Layout, record: Record) -> Layout:
    """A bare `answer` beside a prompt is the key for marking, and no reply to train on."""
    key = _spellings(tuple(record))
    reasoning = _present(key, *REASONING)[:1]
    replies = _present(key, *_REPLIES, *(["answer"] if reasoning else []))
    for path in ("choices.0.message", "response.choices.0.message", *replies):
        if (reply := pick(record, path)) and (type(reply) is not dict or chat.is_message(reply)):
            return layout._replace(reasoning=reasoning, answer=(path,))
    return layout


def _with_more_prompt(layout: Layout, record: Record) -> list[Layout]:
    """Another field may hold the rest of the question."""
    prompt = record[layout.prompt[0]] if layout.prompt else None
    if type(prompt) is not str or holds_messages(prompt):
        return [layout]
    more = [
        name
        for name in _prompt_names(tuple(record))
        if name not in layout.prompt and type(text := record[name]) is str and text not in prompt
    ]
    return [layout._replace(prompt=(*layout.prompt, *more)), layout] if more else [layout]


@lru_cache(maxsize=1024)
def _prompt_names(keys: Paths) -> Paths:
    return _present(_spellings(keys), "question", "input", "context", "passage")


@lru_cache(maxsize=1024)
def _named(keys: Paths) -> list[Layout]:
    key = _spellings(keys)
    found = [Layout(messages=(key[name],)) for name in ("messages", *_TRANSCRIPTS) if name in key]
    if "instruction" in key and "output" in key:
        prompt = _present(key, "instruction", "input", "context")
        found.append(Layout(prompt=prompt, answer=(key["output"],)))
    if "prompt" in key and "completion" in key:
        found.append(Layout(prompt=(key["prompt"],), answer=(key["completion"],)))
    return [_completed(variant, key) for layout in found for variant in _traced(layout, key)]


@lru_cache(maxsize=1024)
def _likely(keys: Paths) -> list[Layout]:
    key = _spellings(keys)
    prompts: list[Paths] = [(name,) for name in _present(key, *_PROMPTS)]
    if "instruction" in key and set(key).intersection(_PROMPTS) <= {"instruction", "input"}:
        prompts = [_present(key, "instruction", "input", "context")]
    elif prompts and (more := _present(key, *_MORE_PROMPT)):
        prompts.insert(0, (*prompts[0], *more))
    found = [Layout(prompt=p, answer=(a,)) for p in prompts for a in _present(key, *_ANSWERS)]
    return [_completed(variant, key) for layout in found for variant in _traced(layout, key)]


def _shaped(record: Record) -> list[Layout]:
    for request, field in _REQUESTS.items():
        if field in record and (layout := _exchange(record, request)):
            return [layout]
    if ("input" in record or "messages" in record) and (layout := _exchange(record, "")):
        return [layout]
    fields = paths_in(record)
    holders = [
        path
        for path, value in fields.items()
        if (type(value) is str and value.startswith(harmony.OPENERS[0])) or holds_messages(value)
    ]
    return list(_around(tuple(holders), tuple(fields))) if holders else []


@lru_cache(maxsize=64)
def _around(holders: Paths, paths: Paths) -> tuple[Layout, ...]:
    """The layouts of the fields that hold messages, each with the fields beside it."""
    by_folder: dict[str, dict[str, str]] = defaultdict(dict)
    for path in paths:
        cut = path.rfind(".") + 1
        by_folder[path[:cut]][path[cut:].strip().lower()] = path
    found = []
    for path in holders:
        key = by_folder[path[: path.rfind(".") + 1]]
        if path in _present(key, *_PROMPTS) and (answers := _present(key, *_ANSWERS)):
            found += [_completed(Layout(prompt=(path,), answer=(a,)), key) for a in answers]
        elif not (path in _present(key, *_ANSWERS) and _present(key, *_PROMPTS)):
            found.append(_completed(Layout(messages=(path,)), key))
    return tuple(found)


def _exchange(record: Record, request: str) -> Layout | None:
    """A logged request with its response, of OpenAI's two APIs or Anthropic's."""
    sent = next((p for p in (f"{request}input", f"{request}messages") if pick(record, p)), None)
    if sent and (reply := _reply_path(record, sent, is_logged=bool(request))):
        return _exchanged(sent, reply, request, _fields_of(request, record, sent))
    return None


def _reply_path(record: Record, sent: str, *, is_logged: bool) -> str | None:
    for path in _RESPONSES:
        value = pick(record, path)
        is_items = type(value) is list and set(map(type, value)) <= {dict}
        if is_items or chat.is_message(value):
            return path
    text = record.get("response")
    if not (is_logged and type(text) is str and _awaits_a_reply(pick(record, sent))):
        return None
    if text.lstrip()[:1] not in "{[":
        return "response"
    # JSON text is Anthropic's message, or else the body of an error.
    return "response.content" if pick(record, "response.role") == "assistant" else None


def _fields_of(request: str, record: Record, sent: str) -> Paths:
    if sent in record:  # the row is the request, or a table that spreads it over columns
        return tuple(key.removeprefix(request) for key in record if key.startswith(request))
    return tuple(objects(pick(record, request[:-1]), request[:-1])[0])


@lru_cache(maxsize=64)
def _exchanged(sent: str, reply: str, request: str, fields: Paths) -> Layout:
    key = {name: request + name for name in fields}
    key = {"system": key["instructions"]} | key if "instructions" in key else key
    return _completed(Layout(prompt=(sent,), answer=(reply,)), key)


def _traced(layout: Layout, key: dict[str, str]) -> list[Layout]:
    names = _present(key, *REASONING) if layout.answer else ()
    return [layout._replace(reasoning=(name,)) for name in names] or [layout]


def _completed(layout: Layout, key: dict[str, str]) -> Layout:
    system, tools = _present(key, *_SYSTEM)[:1], _present(key, *_TOOLS)
    if not system and "chat_template_kwargs" in key:  # SmolTalk
        system = (f"{key['chat_template_kwargs']}.custom_instructions",)
    if not tools and "info" in key:  # verifiers
        tools = (f"{key['info']}.oai_tools",)
    history = _present(key, "history") if layout.prompt else ()
    return layout._replace(system=system, tools=tools, history=history)


def _spellings(keys: Paths) -> dict[str, str]:
    return {key.strip().lower(): key for key in reversed(keys)}


def _present(key: dict[str, str], *names: str) -> Paths:
    return tuple(key[name] for name in names if name in key)
