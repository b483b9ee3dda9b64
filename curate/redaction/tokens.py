"""Secrets that their own form gives away."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import platformdirs

from curate.redaction.rule import Found, Match, Rule

# The catalogue checks lengths and checksums. These also go when cut short, masked or mistyped.
_PREFIXES = (
    "sk-|pk-|rk-|[spr]k_(?:live|test)_|gh[pousr]_|github_pat_|hf_|glpat-|xox[abeprs]-|xapp-|gsk_|"
    "xai-|pplx-|r8_|npm_|pypi-Ag|whsec_|shp(?:at|ca|pa|ss)_|do[opr]_v1_|dckr_pat_|nvapi-|tvly-|"
    r"lin_api_|ntn_|sbp_|pul-|dp\.pt\.|hv[sb]\.|ya29\.|GOCSPX-|AIza|AGE-SECRET-KEY-"
)
_FIXED_FORMS = (
    "(?:SK|AC|key-|dapi)[0-9a-f]{32}|[0-9a-f]{32}-us[0-9]{1,2}|"
    "(?:AKIA|ASIA|AGPA|AIDA|AROA)[A-Z0-9]{12,20}"
)
_START = "(?<![A-Za-z0-9])"
_WORDS = re.compile(rb"(?:(?:[a-z]{1,15}+|[A-Z]{1,15}+)\d{0,2}(?:[-_.]|$)|\d{1,4}(?:[-_.]|$))++")
# Between its lines, a key may have the quotes and indents of a program or of JSON.
_KEY_GAP = r"""[\s"',+]{1,60}+"""
_KEY_LINES = (
    rf"[A-Za-z0-9+/=]{{16,}}+(?:{_KEY_GAP}"
    rf"(?:[A-Za-z0-9+/=]{{40,}}+|[A-Za-z0-9+/=]++(?={_KEY_GAP}-----)))*+"
)
_WHOLE_TOKEN = re.compile(rb"(?!.*://)[\w+/=.~:|-]{12,}")


def _is_prefixed_key(match: Match) -> bool:
    """`hf_hub_download` and `sk-learn-tutorial` are names, and `sk-xxxxxxxx` stands for a key."""
    body = match["body"]
    is_numbered_key = match["it"].startswith(b"sk") and re.search(rb"\d{4}", body)
    return len(set(body)) > 3 and bool(is_numbered_key or not _WORDS.fullmatch(body))


RULES = [
    Rule(
        "private_key",
        "BEGIN [A-Z ]{0,20}PRIVATE KEY|Private-Lines:",
        r"(?:-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----|Private-Lines: \d+)"
        rf"(?:{_KEY_GAP})?(?:(?!Private-Lines)[A-Za-z-]+: [^\n\"]*\s++)*+(?P<it>{_KEY_LINES})",
        more_lines=200,
    ),
    # A key whose first lines are cut off.
    Rule(
        "private_key",
        "-----END [A-Z ]{0,20}PRIVATE KEY",
        rf"(?<![\w+/])(?P<it>{_KEY_LINES})(?P<end>{_KEY_GAP}-----END [A-Z ]{{0,20}}PRIVATE)?",
        lambda match: match["end"],
        lines_above=200,
    ),
    Rule(
        "secret",
        rf"(?:{_PREFIXES})[\w.-]{{8}}",
        rf"{_START}(?P<it>(?:{_PREFIXES})"
        r"(?P<body>[\w-]{3}(?:[\w-]|\.{1,3}(?=[\w-]{4})){5,}+))",
        _is_prefixed_key,
    ),
    Rule("secret", _FIXED_FORMS, rf"{_START}(?P<it>{_FIXED_FORMS})\b"),
    Rule("secret", r"SG\.[\w-]{16}", rf"{_START}(?P<it>SG\.[\w-]{{16,}}+\.[\w-]{{16,}}+)"),
    Rule("secret", r"eyJ[\w-]{8}", r"(?<![\w-])(?P<it>eyJ[\w-]{8,}+\.[\w-]{2,}+\.[\w-]*+)"),
    Rule("secret", r"\d{8}:[\w-]{30}", r"(?<!\d)(?P<it>\d{8,10}:[\w-]{35})(?![\w-])"),
    Rule(
        "secret",
        r"hooks\.slack\.com/|/api/webhooks/",
        r"(?:hooks\.slack\.com/\w+|/api/webhooks)/(?P<it>\w{6,}/[\w/-]{16,})",
    ),
]


def in_catalogue(text: bytes) -> Iterator[Found]:
    """Kingfisher's rules for hundreds of vendors. Its scanner never uses the network."""
    for finding in _scanner().scan(text):
        place = finding.to_dict()["location"]
        start, end = place["start_offset"], place["end_offset"]
        # Blocks and URLs have rules of their own, which keep their shape.
        if finding.visible and _WHOLE_TOKEN.fullmatch(text, start, end):
            yield Found(start, end, "secret")


@cache
def _scanner() -> Any:
    from kingfisher_sdk import Rules, Scanner

    # Compiling the rules takes seconds, so they are kept for the user and not in a workspace.
    return Scanner(Rules(cache_dir=platformdirs.user_cache_path("curate") / "rules"), base64=False)
