"""Find what a template leaves out of a conversation: tool calls, instructions and reasoning."""

from functools import lru_cache

from curate.conversation import Conversation, Function, FunctionCall, Message, Role, Tool, ToolCall
from curate.tokens.template import Renderer, RenderError

# For each message: its role, whether it has content, whether it has a trace, and its calls.
Shape = tuple[tuple[Role, bool, bool, int], ...]
_HEAD_CHARS = 24


def lost_reasoning_chars(conversation: Conversation, text: str) -> int:
    """The total length of the traces that the rendered text does not hold."""
    lost = position = 0
    for trace in conversation.traces():
        wanted = trace.strip()
        # Searching for a short head and then comparing is several times as fast as one search.
        found = text.find(wanted[:_HEAD_CHARS], position)
        if found >= 0 and not text.startswith(wanted, found):
            found = text.find(wanted, found)
        if found < 0:
            lost += len(trace)
        else:
            position = found + len(wanted)
    return lost


def check_nothing_is_dropped(renderer: Renderer, conversation: Conversation) -> None:
    """Raise RenderError if the template drops a tool call, or a system message after the first.

    A call's name also occurs in definitions and prose, so the real text cannot tell. A stand-in
    of the same shape, in which every call has an argument of its own, can.
    """
    shape = tuple(
        (m.role, bool(m.content), bool(m.reasoning_content), len(m.tool_calls or ()))
        for m in conversation.messages
    )
    is_at_risk = any(
        calls or (at and role == "system") for at, (role, *_, calls) in enumerate(shape)
    )
    if is_at_risk and (problem := _dropped(renderer, shape)):
        raise RenderError(problem)


@lru_cache(maxsize=20_000)
def _dropped(renderer: Renderer, shape: Shape) -> str | None:
    conversation = stand_in(shape)
    text = renderer.render(conversation).text
    calls = [call for message in conversation.messages for call in message.tool_calls or ()]
    if (printed := sum(f"for_{call.id}" in text for call in calls)) < len(calls):
        return f"the template prints {printed} of {len(calls)} tool calls"
    if any(m.role == "system" and m.content not in text for m in conversation.messages[1:]):
        return "the template does not print a system message that comes after the first message"
    return None


def stand_in(shape: Shape) -> Conversation:
    """A small conversation of the given shape."""
    messages = []
    n_calls = n_results = 0
    for position, (role, has_content, has_trace, calls) in enumerate(shape):
        message = Message(role, f"Text {position}." if has_content else "")
        if has_trace:
            message.reasoning_content = f"Thought {position}."
        if calls:
            message.tool_calls = [_call(n_calls + index) for index in range(calls)]
            n_results, n_calls = n_calls, n_calls + calls
        if role == "tool":
            message.tool_call_id, message.name = _call_id(n_results), _TOOL.function.name
            n_results = min(n_results + 1, n_calls - 1)
        messages.append(message)
    return Conversation(messages, [_TOOL] if n_calls else None)


def _call(number: int) -> ToolCall:
    function = FunctionCall(_TOOL.function.name, f'{{"key": "for_{_call_id(number)}"}}')
    return ToolCall(id=_call_id(number), type="function", function=function)


def _call_id(number: int) -> str:
    return f"c{number:08}"  # Mistral's templates insist on nine characters


_PARAMETERS = (
    '{"type": "object", "properties": {"key": {"type": "string", "description": "A key."}}, '
    '"required": ["key"]}'
)
_TOOL = Tool("function", Function("look_up", "Looks a key up.", _PARAMETERS))
