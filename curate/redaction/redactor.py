"""Find what must go in all the texts of one session, and put placeholders there."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import msgspec
import xxhash

from curate.redaction import (
    assignments,
    credentials,
    homes,
    names,
    nearby,
    personal,
    randomness,
    tokens,
)
from curate.redaction.echoes import Values, echoes
from curate.redaction.policy import Level, Policy
from curate.redaction.rule import Found, Rules
from curate.redaction.view import View, readings

_PLACEHOLDER = re.compile(rb"\[([A-Z_]+)_(\d{1,6})\]")
# No value reaches across it.
_BETWEEN = b"\n\0\n"
_KEY_BEFORE = re.compile(rb'(\\*")\s*:\s*$')
_check_json = msgspec.json.Decoder(msgspec.Raw).decode


class Redacted(NamedTuple):
    text: str
    kinds: Sequence[str]  # of each replacement


class Redactor:
    """For one session: it remembers the values that it found, and their placeholders."""

    def __init__(self, policy: Policy) -> None:
        self._rules = _rules(policy.level)
        self._keep = _in_any_case(policy.keep)
        self.values = _in_any_case(policy.remove)  # a caller may add what was found elsewhere
        self._placeholders: dict[bytes, tuple[bytes, str]] = {}
        self._n_of_kind: Counter[str] = Counter()

    def redact(self, texts: Sequence[str], hints: Iterable[str] = ()) -> list[Redacted]:
        """`hints` are searched as well, and not returned."""
        written = [text.encode(errors="replace") for text in (*texts, *hints)]
        starts = list(accumulate((len(t) + len(_BETWEEN) for t in written), initial=len(_BETWEEN)))
        view = View(_BETWEEN.join([b"", *written, b""]))
        found = self._found_by_rules(view)
        if offsets := list(self._escapes_that_start_names(written, starts)):
            view.show_as_letters(offsets)
            found = self._found_by_rules(view)
        found += self._not_kept(list(echoes(view.text, self.values)), view)
        found = self._beside_placeholders(found, view.text) if found else found

        by_text: dict[int, list[tuple[int, int, bytes, str]]] = {}
        for start, end, kind in _merged(found):
            begins, ends = view.written_span(start, end)
            if (at := bisect_right(starts, begins) - 1) < len(texts):
                placeholder = self._placeholder(view.text[start:end], kind)
                by_text.setdefault(at, []).append(
                    (begins - starts[at], ends - starts[at], *placeholder)
                )
        result = [Redacted(text, ()) for text in texts]
        for at, spans in by_text.items():
            result[at] = Redacted(_replaced(written[at], spans), [span[3] for span in spans])
        return result

    def _found_by_rules(self, view: View) -> list[Found]:
        found = [*self._rules.find(view.text), *tokens.in_catalogue(view.text)]
        found = self._not_kept(found, view)
        self.values |= {(view.text[start:end], kind) for start, end, kind in found}
        self.values |= {(homes.without_domain(v), k) for v, k in self.values if k == "user"}
        return found

    def _escapes_that_start_names(self, texts: list[bytes], starts: list[int]) -> Iterator[int]:
        """As in `HOST\\tom`. In JSON, an odd number of backslashes is an escape beyond doubt."""
        names = (v.lower() for v, kind in self.values if kind in ("user", "word") and len(v) > 2)
        if risky := b"|".join(re.escape(name) for name in sorted(names) if name[0] in b"nrt"):
            pattern = re.compile(rb"\\(?<!\\\\)\\*+(?=(?:%b)(?![a-z]))" % risky)
            for text, start in zip(texts, starts, strict=False):
                runs = list(pattern.finditer(text))
                is_json = runs and _is_json(text)
                yield from (start + r.start() for r in runs if not (is_json and len(r[0]) % 2))

    def _not_kept(self, found: list[Found], view: View) -> list[Found]:
        if not (self._keep and found):
            return found
        kept = _merged(list(echoes(view.text, self._keep)))
        starts = [span.start for span in kept]
        return [
            span
            for span in found
            if (at := bisect_right(starts, span.start) - 1) < 0 or kept[at].end < span.end
        ]

    def _beside_placeholders(self, found: list[Found], text: bytes) -> list[Found]:
        """Text may have been redacted before. Its placeholders stay, and keep their numbers."""
        inside: set[int] = set()
        for match in _PLACEHOLDER.finditer(text):
            kind = match[1].decode().lower()
            self._n_of_kind[kind] = max(self._n_of_kind[kind], int(match[2]))
            inside.update(range(*match.span()))
        return [span for span in found if span.start not in inside or span.end - 1 not in inside]

    def _placeholder(self, value: bytes, kind: str) -> tuple[bytes, str]:
        is_exact = kind in ("secret", "password")
        key = value if is_exact else value.decode(errors="replace").lower().encode()
        if key not in self._placeholders:
            self._n_of_kind[kind] += 1
            self._placeholders[key] = f"[{kind.upper()}_{self._n_of_kind[kind]}]".encode(), kind
        return self._placeholders[key]


_secrets_by_text: dict[tuple[bytes, Policy], Values] = {}


def secrets_in(text: str, policy: Policy) -> Values:
    """Remembered, as each of a session's sub-agents asks about the same text."""
    key = xxhash.xxh3_128_digest(text.encode(errors="replace")), policy
    if key not in _secrets_by_text:
        if len(_secrets_by_text) > 1000:
            _secrets_by_text.clear()
        redactor = Redactor(policy)
        redactor.redact([], hints=[text])
        kinds = ("secret", "password", "user")
        _secrets_by_text[key] = {(v, kind) for v, kind in redactor.values if kind in kinds}
    return _secrets_by_text[key]


@cache
def _rules(level: Level) -> Rules:
    modules = [tokens, randomness, assignments, credentials, nearby, personal, homes]
    return Rules([rule for m in modules + [names] * (level == "strict") for rule in m.RULES])


def _in_any_case(words: Iterable[str]) -> Values:
    """The search itself ignores the case of ASCII letters only."""
    forms = (form for word in words for form in (word, word.lower(), word.upper(), word.title()))
    return {(seen.lower(), "word") for form in forms for seen in readings(form)}


def _merged(found: list[Found]) -> list[Found]:
    """Spans that overlap become one, of the kind of the first."""
    merged: list[Found] = []
    for span in sorted(found, key=lambda span: (span.start, -span.end, span.kind)):
        if merged and span.start < merged[-1].end:
            if span.end > merged[-1].end:
                merged[-1] = merged[-1]._replace(end=span.end)
        else:
            merged.append(span)
    return merged


def _replaced(text: bytes, spans: list[tuple[int, int, bytes, str]]) -> str:
    def spliced(replacements: Iterable[bytes]) -> bytes:
        parts, at = [], 0
        for (start, end, *_), replacement in zip(spans, replacements, strict=True):
            parts += [text[at:start], replacement]
            at = end
        return b"".join([*parts, text[at:]])

    result = spliced(_quoted_if_bare(text, *span[:3]) for span in spans)
    if text[:1] in b"{[" and _is_json(text) and not _is_json(result):
        result = _within_values(text, spans)
    return result.decode(errors="replace")


def _quoted_if_bare(text: bytes, start: int, end: int, placeholder: bytes) -> bytes:
    """A number in JSON becomes a string, quoted at the depth of its key."""
    key = text[start:end].isdigit() and _KEY_BEFORE.search(text, max(0, start - 40), start)
    is_bare = key and text[end : end + 1] in b",}]\\ \r\n"
    return key[1] + placeholder + key[1] if key and is_bare else placeholder


def _within_values(text: bytes, spans: list[tuple[int, int, bytes, str]]) -> bytes:
    """For a span that crosses JSON's own punctuation: each value that it touches is redacted."""
    ends = [span[1] for span in spans]

    def redacted(value: re.Match[bytes]) -> bytes:
        is_string = value[0].startswith(b'"')
        at, stop = value.start() + is_string, value.end() - is_string
        parts = []
        for index in range(bisect_right(ends, at), len(spans)):
            start, end, placeholder, _ = spans[index]
            if start >= stop:
                break
            parts += [text[at:start], placeholder]
            at = end
        if not parts:
            return value[0]
        string = b'"' + b"".join([*parts, text[at:stop]]) + b'"'
        return string if _is_json(string) else b'"' + parts[1] + b'"'

    return re.sub(rb'"(?:[^"\\]++|\\.)*+"|[\w.+-]+', redacted, text)


def _is_json(text: bytes) -> bool:
    try:
        _check_json(text)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True
