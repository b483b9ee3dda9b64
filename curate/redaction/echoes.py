"""A value that was found once goes wherever else it stands, with or without a telling context."""

import re
from collections.abc import Iterator

from ahocorasick_rs import BytesAhoCorasick

from curate.redaction.rule import Found, words

Values = set[tuple[bytes, str]]  # each with its kind. A value can have several

# As a user's name or password these go where they are one. Elsewhere they are code or prose.
_COMMON = words(
    """admin agent api app art bill bot build builder changeme chase ci client code data dean debug
    default demo deploy dev developer django docker elastic example flask foo bar git grafana grant
    guest hermes home hope jenkins june kafka local localhost main mark max may min minio mongo
    mysql neo4j oracle owner page pat postgres project python rabbitmq ray react redis root ruby
    rust secret server service system temp test tester testing user web will work worker www"""
)
_SECRETS = ("secret", "password", "private_key")
_ANYWHERE_BYTES = 12
_CODE_BEFORE = re.compile(rb"(?:\w\.|\b(?:import|from|def|class|image:) )$")
_CODE_AFTER = re.compile(rb"\(|\.[a-z_]+[(.]")


def echoes(text: bytes, values: Values) -> Iterator[Found]:
    sought = [(value, kind) for value, kind in values if _is_sought(value, kind)]
    if not sought:
        return
    automaton = BytesAhoCorasick([value.lower() for value, _ in sought])
    for index, start, end in automaton.find_matches_as_indexes(text.lower(), overlapping=True):
        value, kind = sought[index]
        # In prose, a name as short as Tom or ANN is too likely something else.
        is_telling = len(value) > 3 or text[start - 1 : start] in (b"\\", b"/")
        ignores_case = kind in ("word", "email") or (kind in ("user", "handle") and is_telling)
        if (ignores_case or text[start:end] == value) and _stands_alone(text, start, end, kind):
            yield Found(start, end, kind)


def _is_sought(value: bytes, kind: str) -> bool:
    if kind == "word":
        return True
    if kind == "handle" and value.isalpha() and value.islower() and len(value) < 8:
        return False  # as likely a word as a name
    shortest = 3 if kind in ("user", "name", "company") else 5
    is_searchable = shortest <= len(value) <= 4096
    return kind != "agent_home" and is_searchable and value.lower() not in _COMMON


def _stands_alone(text: bytes, start: int, end: int, kind: str) -> bool:
    value = text[start:end]
    if kind not in ("user", "word") and value.isalpha():
        # A password such as `print` is also a name in programs.
        is_code = _CODE_BEFORE.search(text[max(0, start - 8) : start])
        if (is_code or _CODE_AFTER.match(text, end)) and len(value) < 20:
            return False
    elif kind in _SECRETS and len(value) >= _ANYWHERE_BYTES:
        return True
    left, right = text[max(0, start - 1) : start], text[end : end + 1]
    first, last = value[:1], value[-1:]
    if kind not in ("user", "word"):
        return not (left.isalnum() and first.isalnum()) and not (right.isalnum() and last.isalnum())
    if len(value) < 4:
        return not (left.isalnum() or right.isalnum() or b"_" in (left, right) or right == b"(")
    # A name also goes from `annas-laptop`, `anna2` and `MyAnnaApp`.
    is_possessive = right == b"s" and text[end + 1 : end + 2] == b"-"
    starts = not (left.isalpha() and first.isalpha()) or (left.islower() and first.isupper())
    ends = not (right.isalpha() and last.isalpha()) or (last.islower() and right.isupper())
    return starts and (ends or is_possessive)
