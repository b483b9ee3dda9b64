"""Sizes as options give them."""

import re

from curate.errors import CurateError


def in_bytes(size: str | int, option: str) -> int:
    """A number in text needs a unit: 500 is more likely meant as megabytes than as bytes."""
    n_bytes = size if isinstance(size, int) else 0
    if parts := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([kmgt])(i?)b?", str(size).lower()):
        n_bytes = int(float(parts[1]) * (1024 if parts[3] else 1000) ** " kmgt".index(parts[2]))
    if n_bytes < 1:
        raise CurateError(f'{option} must be a size such as 500MB or 2GiB, not "{size}".')
    return min(n_bytes, 1 << 62)
