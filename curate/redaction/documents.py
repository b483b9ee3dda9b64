"""Redact every string of a session's documents."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from curate.conversation import Conversation, Function, FunctionCall, Message, Tool, ToolCall
from curate.redaction.echoes import Values
from curate.redaction.ollama import Ollama
from curate.redaction.policy import Policy
from curate.redaction.redactor import Redacted, Redactor, secrets_in
from curate.redaction.view import readings
from curate.sources.reading import Document

# What a log's header says of its user, under a name that makes a rule take it for that.
_HINTS = {"cwd": "{}", "directory": "{}", "user_id": "/home/{}/", "chat_id": "/home/{}/"}


def redact_session(
    documents: Sequence[Document], file_name: str, policy: Policy, ollama: Ollama | None
) -> tuple[list[Document], str]:
    """Also gives the name of their file, which may hold what they do."""
    redactor = Redactor(policy)
    redactor.values |= _display_names(documents)
    if (window := documents[0].window) and window.relatives:
        for text in window.relatives():
            redactor.values |= secrets_in(text, policy)
    counts: list[Counter[str]] = [Counter() for _ in documents]
    hints = [
        form.format(d.header[key])
        for d in documents
        for key, form in _HINTS.items()
        if d.header.get(key)
    ]

    def run(of: Sequence[Document], name: str) -> tuple[list[Document], str]:
        *found, shown = redactor.redact([*_strings(of), name], hints)
        results = iter(found)
        new = [_rewritten(d, _taking(results, n)) for d, n in zip(of, counts, strict=True)]
        return new, shown.text

    redacted, name = run(list(map(_with_plain_call_ids, documents)), f"/{file_name}")
    was_read = True
    if ollama:
        details, was_read = ollama.details(_strings(redacted))
        if details:
            redactor.values |= {(seen, kind) for text, kind in details for seen in readings(text)}
            redacted, name = run(redacted, name)
    # Two ids may differ only in what was taken out of them.
    suffix = f"#{redacted[0].conversation.doc_id()[:8]}"
    finished = [
        replace(
            new,
            doc_id=new.conversation.doc_id(),
            session_id=old.session_id
            if new.session_id == old.session_id
            else f"{new.session_id}{suffix}",
            redactions=dict(sorted(count.items())),
            is_fully_redacted=was_read,
        )
        for old, new, count in zip(documents, redacted, counts, strict=True)
    ]
    return finished, name[1:]


def redact_text(text: str, policy: Policy) -> str:
    return Redactor(policy).redact([text.encode(errors="replace").decode()])[0].text


def _display_names(documents: Sequence[Document]) -> Values:
    names = (document.header.get("display_name") for document in documents)
    proper = (name for name in names if type(name) is str and name[:1].isupper())
    return {(name.encode(errors="replace"), "name") for name in proper}


def _strings(documents: Sequence[Document]) -> list[str]:
    strings: list[str] = []

    def note(text: str) -> str:
        strings.append(text)
        return text

    for document in documents:
        _rewritten(document, note)
    return strings


def _taking(results: Iterator[Redacted], counts: Counter[str]) -> Callable[[str], str]:
    def take(_: str) -> str:
        text, kinds = next(results)
        if kinds:
            counts.update(kinds)
        return text

    return take


def _rewritten(document: Document, new: Callable[[str], str]) -> Document:
    """The one list of a document's strings."""

    def optional(text: str | None) -> str | None:
        return text and new(text)

    def call(old: ToolCall) -> ToolCall:
        function = FunctionCall(new(old.function.name), new(old.function.arguments))
        return ToolCall(id=old.id, type=old.type, function=function)

    def message(old: Message) -> Message:
        content, trace = new(old.content), optional(old.reasoning_content)
        calls = old.tool_calls and list(map(call, old.tool_calls))
        # On any other message, `name` is a speaker's.
        name = optional(old.name) if old.role == "tool" else None
        return Message(old.role, content, trace, old.tool_call_id, name, calls)

    def tool(old: Function) -> Tool:
        described = optional(old.description), optional(old.parameters)
        return Tool("function", Function(new(old.name), *described, old.strict))

    old = document.conversation
    messages = list(map(message, old.messages))
    tools = old.tools and [tool(each.function) for each in old.tools]
    turns = document.turns
    return replace(
        document,
        conversation=Conversation(messages, tools),
        turns=replace(turns, tool_problem=optional(turns.tool_problem), loss=optional(turns.loss)),
        carried=document.carried
        and {name: _carried(name, value, new) for name, value in document.carried.items()},
        dialect=new(document.dialect),
        session_id=optional(document.session_id),
    )


def _carried(name: str, value: str, new: Callable[[str], str]) -> str:
    """Under its name, which may be what tells that it is a secret."""
    return new(f'{{"{name}": {value}}}').partition('": ')[2][:-1]


def _with_plain_call_ids(document: Document) -> Document:
    """An id leads to the request in its provider's records."""
    ids: dict[str | None, str | None] = {None: None}

    def plain(old: str | None) -> str | None:
        return ids.setdefault(old, f"call{len(ids):05}")

    for message in document.conversation.messages:
        message.tool_call_id = plain(message.tool_call_id)
        for call in message.tool_calls or ():
            call.id = plain(call.id)
    return document
