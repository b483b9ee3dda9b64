"""RE2 patterns, which take linear time whatever a recipe or a document holds."""

from functools import lru_cache
from typing import Any

import re2

# RE2 builds its automaton as it reads, and starts afresh whenever that outgrows this.
_AUTOMATON_BYTES = 96 << 20


@lru_cache(maxsize=64)
def compiled(pattern: str) -> Any:
    """It searches text or bytes. Kept for the life of the process, it gets faster with use."""
    options = re2.Options()
    options.max_mem, options.never_capture, options.log_errors = _AUTOMATON_BYTES, True, False
    return re2.compile(pattern, options)


def first_match(pattern: str, text: bytes) -> str | None:
    found = compiled(pattern).search(text)
    return (found[0].decode(errors="replace") or None) if found else None


def check_pattern(pattern: str) -> str:
    try:
        matches_nothing = compiled(pattern).search("")
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise ValueError(f"is no RE2 pattern ({cause}). RE2 has no lookaround.") from None
    if matches_nothing:
        raise ValueError("matches the empty text. Remove a stray `|`, or change `*` to `+`.")
    return pattern
