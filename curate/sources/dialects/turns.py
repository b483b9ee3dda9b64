"""A conversation as a dialect puts it together, with what was noticed on the way."""

from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec

from curate.conversation import FunctionCall, Message, Role, Tool, ToolCall
from curate.sources.dialects.text import as_text, json_text, optional_text, split_reasoning
from curate.sources.dialects.tools import definitions, named_function, object_text, objects
from curate.sources.record import BadRecord

UNPARSED = "unparsed"  # the one argument of a call whose own are no JSON object
_ARGUMENT_KEYS = ("arguments", "input", "parameters", "args")


class Turns(msgspec.Struct, gc=False):
    # What stands between the text parts of one message.
    separator: str = ""
    messages: list[Message] = []
    tools: list[Tool] | None = None
    # The first malformed call or definition, and the first content that cannot be kept.
    tool_problem: str | None = None
    loss: str | None = None
    # What the record says of how it went: the results that are errors, and why replies ended.
    failed_results: dict[int, Message] = {}  # by `id()`: a call's id may be missing, or used twice
    stop_reasons: tuple[str, ...] = ()
    # The dialects seen, other than OpenAI's.
    dialects: tuple[str, ...] = ()

    def say(self, role: Role, text: str, name: Any = None) -> None:
        """A system or user message."""
        if role == "user" or (text and not text.isspace()):
            self.messages.append(Message(role, text, None, None, optional_text(name)))

    def reply(
        self,
        text: str = "",
        trace: str = "",
        calls: Sequence[ToolCall] = (),
        *,
        joins: bool = False,
    ) -> Message:
        """With `joins`, this is a further piece of an assistant message that is still the last."""
        answer, reasoning = split_reasoning(text, trace)
        messages = self.messages
        if not (joins and messages and messages[-1].role == "assistant"):
            message = Message(
                "assistant", answer, reasoning, None, None, [*calls] if calls else None
            )
            messages.append(message)
            return message
        message = messages[-1]
        if answer:
            message.content = joined(message.content, answer) if message.content else answer
        if reasoning:
            message.reasoning_content = joined(message.reasoning_content, reasoning)
        if calls:
            message.tool_calls = [*(message.tool_calls or ()), *calls]
        return message

    def result(self, text: str, call_id: Any = None, name: Any = None, failed: Any = False) -> None:
        message = Message("tool", text, None, optional_text(call_id), optional_text(name))
        self.messages.append(message)
        if failed is True:
            self.failed_results[id(message)] = message

    def calls(self, value: Any) -> list[ToolCall]:
        """A call with malformed arguments is noted and kept, so that the facts still count it."""
        calls = []
        try:
            for entry in objects(value, "tool_calls"):
                function = named_function(entry, "tool_calls")
                called = FunctionCall(function["name"], self._arguments(function))
                call_id = optional_text(entry.get("id") or entry.get("call_id"))
                calls.append(ToolCall(id=call_id, type="function", function=called))
        except BadRecord as error:
            self.note_bad_call(error)
        return calls

    def _arguments(self, function: dict[str, Any]) -> str:
        value = function.get("arguments")
        if value is None:
            value = next((function[key] for key in _ARGUMENT_KEYS if key in function), None)
        try:
            return object_text(value, "arguments") or "{}"
        except BadRecord as error:
            self.note_bad_call(error)
            return json_text({UNPARSED: as_text(value)})

    def declare(self, value: Any) -> None:
        try:
            self.tools = definitions(value) or self.tools
        except BadRecord as error:
            self.tool_problem = self.tool_problem or str(error)

    def note_bad_call(self, error: BadRecord) -> None:
        self.tool_problem = self.tool_problem or f"message {len(self.messages) + 1}: {error}"

    def note_loss(self, what: str) -> None:
        self.loss = self.loss or what

    def note_stop(self, reason: Any) -> None:
        if type(reason) is str and reason not in self.stop_reasons:
            self.stop_reasons += (reason,)

    def note_dialect(self, name: str) -> None:
        if name not in self.dialects:
            self.dialects += (name,)

    def link_calls(self) -> None:
        """Give calls without an id one, and pair results without one with calls."""
        waiting, unordered, count = None, None, 0
        for message in self.messages:
            if calls := message.tool_calls:
                for call in calls:
                    count += 1
                    call.id = call.id or f"call{count:05}"  # Mistral insists on nine characters
                # Results mostly come in order, so from this list's end.
                waiting, unordered = calls[::-1], None
            elif waiting and message.role == "tool":
                call, stated = waiting[-1], message.tool_call_id
                fits = stated == call.id if stated else message.name in (None, call.function.name)
                if fits and not unordered:
                    message.tool_call_id = waiting.pop().id
                else:
                    unordered = unordered or _UnorderedCalls(waiting)
                    unordered.link(message)

    def has_failed(self, result: Message) -> bool:
        return id(result) in self.failed_results

    @property
    def last_role(self) -> Role | None:
        return self.messages[-1].role if self.messages else None


class _UnorderedCalls:
    """Calls whose results come in another order. Each collection has its earliest call last."""

    def __init__(self, calls: list[ToolCall]) -> None:
        self._waiting = OrderedDict(enumerate(calls))
        self._by_id: dict[str | None, list[int]] = defaultdict(list)
        self._by_name: dict[str | None, list[int]] = defaultdict(list)
        for at, call in enumerate(calls):
            self._by_id[call.id].append(at)
            self._by_name[call.function.name].append(at)

    def link(self, result: Message) -> None:
        if self._waiting and not result.tool_call_id:
            named = self._by_name[result.name]
            while named and named[-1] not in self._waiting:
                named.pop()
            result.tool_call_id = self._waiting[next(reversed(named or self._waiting))].id
        if places := self._by_id[result.tool_call_id]:
            del self._waiting[places.pop()]


def joined(*texts: str | None) -> str:
    return "\n\n".join([text for text in texts if text and not text.isspace()])
