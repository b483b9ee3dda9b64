"""What containers hand to dialects, and how either refuses a record."""

from typing import Any, NamedTuple

import msgspec

Record = dict[str, Any]

# Floats stay as the text that was written, so `0.30` and `1e5` keep their digits.
decode_json = msgspec.json.Decoder(float_hook=msgspec.Raw).decode


class Locator(NamedTuple):
    """Where a record is: enough to fetch it again."""

    source_row: int
    byte_offset: int
    n_bytes: int


class BadRecord(Exception):
    """A record that yields no conversation. The message becomes its `detail`."""

    outcome = "unreadable"


class UnsupportedContent(BadRecord):
    outcome = "unsupported_content"
