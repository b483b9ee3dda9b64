"""Plain values as text, and reasoning that is written into an answer."""

import re
from typing import Any

import msgspec

_CLOSERS = {
    "<think>": "</think>",
    "<REASONING_SCRATCHPAD>": "</REASONING_SCRATCHPAD>",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<thinking>": "</thinking>",
}
_OPENERS = tuple(_CLOSERS)
_SOLUTION = re.compile(r"\s*<\|begin_of_solution\|>\s*+(.*)<\|end_of_solution\|>\s*", re.DOTALL)
# The tag in quotes, or between the words of a sentence, is spoken of and not used.
_MENTION = re.compile(r"""([`"'])</think>\1|[a-z] </think>(?: [a-z]|[.,])""")


def json_text(value: Any) -> str:
    """JSON on one line, spaced as `json.dumps` spaces it, with keys and digits as they came."""
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()


def as_text(value: Any) -> str:
    """Null is empty, and data is written as JSON."""
    if type(value) is str:
        return value
    if value is None or value != value:  # pandas writes a missing text as NaN
        return ""
    if type(value) is bytes:  # a Parquet column without the string annotation
        return value.decode()
    return json_text(value)


def optional_text(value: Any) -> str | None:
    if value is None:
        return None
    text = as_text(value)
    text.encode()  # raises on a lone surrogate; call ids are not hashed, so nothing else would
    return text


def split_reasoning(content: str, stated: str) -> tuple[str, str | None]:
    """An assistant turn's answer and trace, from its content and its reasoning field."""
    trace = stated if stated and not stated.isspace() else None
    if content == "":
        return content, trace
    if (start := content.lstrip()).startswith(_OPENERS):
        opener = start[: start.index(">") + 1]
        # If it is never closed, all of it is reasoning and there is no answer.
        inline, answer = _closed(start, opener)
        if opener == "<|begin_of_thought|>" and (solution := _SOLUTION.fullmatch(answer)):
            answer = solution[1].rstrip()
    elif trace is None and "</think>" in content and (at := _lone_closer(content)) >= 0:
        # The model's prompt supplied the opener.
        inline, answer = content[:at], content[at + len("</think>") :]
    else:
        return content, trace
    inline = inline.strip()
    if inline and (trace is None or inline != trace.strip()):
        trace = f"{trace}\n\n{inline}" if trace else inline
    return answer.lstrip("\r\n"), trace


def _closed(text: str, opener: str) -> tuple[str, str]:
    """Reasoning may speak of its own closing tag, in backticks."""
    closer, start = _CLOSERS[opener], len(opener)
    at = text.find(closer, start)
    while at > 0 and text[at - 1] == "`" and text.startswith("`", at + len(closer)):
        if (later := text.find(closer, at + 1)) < 0:
            break
        at = later
    return (text[start:], "") if at < 0 else (text[start:at], text[at + len(closer) :])


def _lone_closer(content: str) -> int:
    if "<think>" in content:
        return -1
    at = _MENTION.sub(lambda mention: " " * len(mention[0]), content).find("</think>")
    is_in_code = content.count("```", 0, at) % 2 and content.count("```", at) % 2
    return -1 if is_in_code else at
