"""Errors that a user can fix. Each message names the place, the cause and the fix."""

import difflib
from collections.abc import Iterable


class CurateError(Exception):
    """The work cannot go on, for a reason that the message gives in full."""


def closest(word: str, choices: Iterable[str]) -> str | None:
    matches = difflib.get_close_matches(word, list(choices), n=1, cutoff=0.7)
    return matches[0] if matches else None


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or else lists them."""
    names = list(choices)
    if match := closest(word, names):
        return f'Did you mean "{match}"?'
    return f"Choose from: {', '.join(names)}."
