"""Secrets of no known form, which show only in being random."""

import binascii
import re
from contextlib import suppress

from curate.redaction.rule import Match, Rule, after, before
from curate.redaction.spelling import oddness

_LOWER, _UPPER = bytes(range(97, 123)), bytes(range(65, 91))
_PIECE = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_HEX = re.compile(rb"(?:0[xX]|g)?[0-9a-fA-F]+[lLuUn]{0,3}")  # `git describe` puts a g first
_CALL_IDS = rb"(?:toolu|call|msg|req|resp|chatcmpl|fc|rs|ses|prt)[_-]"
# Checksums, the ids of calls, and the mangled names of C++ and Rust.
_HARMLESS_START = re.compile(
    rb"(?i:sha\d{1,3}|md5)[-=]|_+Z[NLTSK\d]|N\d+[a-z]\w*_\w+E$|" + _CALL_IDS
)
_HARMLESS_BEFORE = re.compile(
    rb"(?i:sha-?\d{1,3}|md5|blake\w{0,3}|checksum|integrity|digest|etag|hash|/store/)\W{0,5}$"
    rb"|(?:sha\d{1,3}[-=]|h1:)[\w+/-]*$|\\$|\b_$|\b" + _CALL_IDS + b"$"
)
_WORD_OF_A_PATH = re.compile(rb"(?:^|/)[A-Za-z][a-z_-]{2,}[0-9]?(?=/|$)")
_BASE64_LINE = rb"[ \t]*+b?[\"']?[A-Za-z0-9+/]{60,100}+[\"']?,?\r?\n"
_LINES_ABOVE = re.compile(rb"\n" + _BASE64_LINE + rb"[ \t]*b?[\"']?$")
_LINES_BELOW = re.compile(_BASE64_LINE * 2)


def looks_random(token: bytes) -> bool:
    token = token[:400]
    if len(set(token)) < 12:
        return False
    n_rarer = min(_count(_LOWER, token), _count(_UPPER, token))
    if n_rarer * 10 < len(token):
        # With no digits amid them, letters of one case may be a protein or a cipher's text.
        is_mixed = len(token) >= 24 and token.isalnum() and len(_PIECE.findall(token)) > 2
        return is_mixed and not _HEX.fullmatch(token) and oddness(token.lower()) > 10
    pieces = _PIECE.findall(token)
    n_signs = sum(map(len, pieces))
    # No name holds a plus, and no sum of names has both cases in about equal parts.
    if b"+" in token and n_signs >= 32 and n_rarer * 10 >= 3 * n_signs:
        return True
    # An alphabet is no word either, but it keeps to one case for long.
    return 16 <= n_signs < 5 * len(pieces) and oddness(token) >= 0


def _count(letters: bytes, token: bytes) -> int:
    return len(token) - len(token.translate(None, letters))


def _is_random(match: Match) -> bool:
    token = match["it"]
    if not looks_random(token) or _HARMLESS_START.match(token) or after(match, 1) == b"(":
        return False
    return not (_HARMLESS_BEFORE.search(before(match, 100)) or _is_data(match))


def _is_data(match: Match) -> bool:
    """Base64 that is wrapped over several lines, or encodes prose. Private keys have a rule."""
    text, start = match.string, match.start("it")
    line_start = text.rfind(b"\n", max(0, start - 200), start) + 1
    if text.find(b"PRIVATE KEY", max(0, start - 8000), start + 8000) >= 0:
        return False
    start -= len(re.findall(rb"[\w+/]*$", before(match, 100))[0])
    if _LINES_ABOVE.search(text, max(0, start - 250), start) or (
        line_start and _LINES_BELOW.match(text, line_start)
    ):
        return True
    with suppress(binascii.Error, UnicodeDecodeError):
        decoded = binascii.a2b_base64(match["it"][: len(match["it"]) // 4 * 4][:120]).decode()
        return decoded.count(" ") > 2 and not re.search("[:=]|-----", decoded)
    return False


def _is_random_whole(match: Match) -> bool:
    token = match["it"]
    if token.islower() or token.isupper():
        return False
    n_in_words = sum(map(len, _WORD_OF_A_PATH.findall(token))) if b"/" in token else 0
    is_path = n_in_words > 8 or (n_in_words and token.startswith(b"/"))
    return (not is_path or b"+" in token or token.endswith(b"=")) and _is_random(match)


# As a whole, since base64 holds slashes, and then as one step of a path or URL.
RULES = [
    Rule(
        "secret",
        r"[A-Z][\w+/-]{0,12}[a-z][\w+/-]{0,3}[A-Z0-9][\w+/-]{0,3}[A-Za-z][0-9A-Z][\w+/-]",
        r"(?<![\w+/-])(?P<it>[\w+/-]{20,}+(?:\.[\w-]{6}\.[\w-]{25,}+|==?(?![\w=]))?)",
        _is_random_whole,
    ),
    Rule(
        "secret",
        r"[A-Za-z0-9]{20}[^A-Za-z0-9]",
        r"(?<![A-Za-z0-9])(?P<it>[A-Za-z0-9]{20,}+)",
        _is_random,
    ),
]
