"""Whether a tool's result is a failure, and of which class. Structure is believed before words."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from curate.conversation import Conversation, FunctionCall, Message

_EXIT_LINE = re.compile(
    r"^(?:Exit code:?|Process exited with code|Command exited with code|exit status) (-?\d+)", re.M
)
_TIMED_OUT = re.compile(
    r"timed out|TimeoutError|TimeoutExpired|ETIMEDOUT|deadline exceeded|\btimeout (?:after|of|"
    r"exceeded)|^\W*timeout\b",
    re.I,
)
_NETWORK = re.compile(
    r"connection (?:refused|reset)|ECONNREFUSED|\bConnection\w*Error|HTTPError|HTTPStatusError|"
    r"URLError|rate.?limit|too many requests|could not resolve host|"
    r"\b(?:HTTP(?:/[\d.]+)?|status(?: code)?|error)[ :=]{1,3}[45]\d\d\b|"
    r"\b[45]\d\d (?:bad (?:request|gateway)|unauthorized|forbidden|not found|internal server|"
    r"service unav|gateway|client error|server error)",
    re.IGNORECASE,
)
_BAD_CODE = re.compile(
    r"Traceback \(most recent call last\)|\b(?:Syntax|JSONDecode|Indentation|Parser?|Tab)Error\b|"
    r"(?i:syntax error|parse error|error:? (?:parsing|expected|unexpected|unterminated|TS1\d{3})|"
    r"unclosed delimiter|unexpected (?:token|end of|EOF)|invalid (?:json|syntax))"
)
_OPENS_WITH_AN_ERROR = re.compile(
    r"\s*(?:<tool_(?:use_)?error>|(?:error|fatal|failed|exception)\b ?[:\-]|error executing|"
    r"\w+Error: |curl: \(\d+\)|npm (?:ERR!|error))",
    re.IGNORECASE,
)
_STATUS_LINE = re.compile(r"\s*HTTP/[\d.]+ [45]\d\d\b")
_TRACEBACK = re.compile(r"^Traceback \(most recent call last\):", re.M)
# What these return is somebody's text, which may well speak of errors.
_SHOWS_TEXT = re.compile(
    r'^\S*(?:read|view|grep|search|glob|extract)|"(?:cat|tail|head|grep|rg|sed'
    r"|git (?:log|diff|show)|journalctl|\w+ logs) ",
    re.IGNORECASE,
)
_FINDS_NOTHING = re.compile(r'(?:"|&& |\| ?)(?:grep|rg|diff|git diff|test|which|pgrep) ')
_EXCEPTION = re.compile(r"(?:E +)?[\w.]+(?:Error|Exception|Expired|Timeout)\b")
_TEXT_KEYS = ("error", "stderr", "output", "stdout", "message")
_TIMEOUT_STATUS = 124
_HEAD_CHARS, _TAIL_CHARS, _SHORT_CHARS = 400, 3000, 300


class Failure(NamedTuple):
    position: int  # of the message, from 1
    error_class: str
    evidence: str


class _Status(NamedTuple):
    failed: bool | None  # None if the result does not say
    because: str
    text: str
    exit_code: int | None = None


def failures(conversation: Conversation, flagged: set[int]) -> Iterator[Failure]:
    """`flagged` are the positions of the results that the log marks as errors."""
    calls: dict[str | None, FunctionCall] = {}
    for position, message in enumerate(conversation.messages, 1):
        calls |= {call.id: call.function for call in message.tool_calls or ()}
        if message.role == "tool":
            call = calls.get(message.tool_call_id)
            status = _status(message, is_flagged=position in flagged)
            if because := _failed_because(status, call):
                error_class, quote = _classified(status)
                yield Failure(position, error_class, f"{because}: {quote}" if quote else because)


def _status(message: Message, *, is_flagged: bool) -> _Status:
    text = message.content
    fields = _fields(text)
    if inner := [fields[key] or "" for key in _TEXT_KEYS if key in fields]:
        text = "\n".join(map(str, inner)).strip()
    metadata = fields["metadata"] if type(fields.get("metadata")) is dict else {}
    codes = [(fields | metadata).get(key) for key in ("exit_code", "exitCode", "returncode")]
    code = next((code for code in codes if type(code) is int), None)
    if code is None and not fields and (line := _EXIT_LINE.search(text, 0, _HEAD_CHARS)):
        code = int(line[1])
    if code:
        return _Status(True, f"exit code {code}", text, code)
    if is_flagged or fields.get("is_error") is True or fields.get("isError") is True:
        return _Status(True, "marked as an error", text)
    if fields.get("timed_out") is True or fields.get("status") == "timeout":
        return _Status(True, "timed out", text, _TIMEOUT_STATUS)
    if fields.get("error") or fields.get("success") is False or fields.get("status") == "error":
        return _Status(True, "reports an error", text)
    http = fields.get("status_code", fields.get("status"))
    if type(http) is int and 400 <= http < 600:
        return _Status(True, f"HTTP {http}", text if inner else "")
    is_sound = code == 0 or (bool(fields) and not any(inner))
    return _Status(False if is_sound else None, "", text, code)


def _fields(text: str) -> dict[str, Any]:
    if not text.startswith("{"):
        return {}
    try:
        return dict(msgspec.json.decode(text))
    except (msgspec.DecodeError, RecursionError):
        return {}


def _failed_because(status: _Status, call: FunctionCall | None) -> str | None:
    text, command = status.text, f"{call.name} {call.arguments[:200]}" if call else ""
    if status.failed:
        is_no_match = status.exit_code == 1 and _FINDS_NOTHING.search(command)
        is_quiet = not re.search(r"(?i)error|no such|denied|not found", text[-_TAIL_CHARS:])
        return None if is_no_match and is_quiet else status.because
    if _STATUS_LINE.match(text):
        return "an HTTP error"
    shows_text = _SHOWS_TEXT.search(command)
    if status.failed is False:
        # A pipe hides the exit code of all but its last command.
        is_hidden = "| " in command and not shows_text and _TRACEBACK.search(text[-_TAIL_CHARS:])
        return "a traceback" if is_hidden else None
    is_short = len(text) < _SHORT_CHARS and "\n" not in text.strip()
    opens_with_one = _OPENS_WITH_AN_ERROR.match(text)
    if shows_text:
        return "an error message" if opens_with_one and is_short else None
    is_remote = is_short and (_NETWORK.search(text) or "timed out" in text)
    is_error = opens_with_one or is_remote or _TRACEBACK.search(text[-_TAIL_CHARS:])
    return "an error message" if is_error else None


def _classified(status: _Status) -> tuple[str, str]:
    """The class, and the line that shows it."""
    text = status.text
    if len(text) >= _TAIL_CHARS:
        text = f"{text[:_HEAD_CHARS]}\n{text[-_TAIL_CHARS:]}"
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    # A traceback's class is that of its exception, and not of the code that it quotes.
    causes = list(filter(_EXCEPTION.match, lines))
    telling = causes[-1:] or [*lines[:5], *lines[-3:]]
    for error_class, pattern, among in (
        ("timeout_stall", _TIMED_OUT, telling),
        ("tool_failure", _NETWORK, telling),
        ("syntax_error", _BAD_CODE, lines),
    ):
        if line := next(filter(pattern.search, among), None):
            return error_class, (causes or [line])[-1]
    is_timeout = status.exit_code == _TIMEOUT_STATUS
    return "timeout_stall" if is_timeout else "tool_failure", (causes or lines or [""])[-1]
