"""Stored files carry a format version, so that no release misreads or overwrites a later one's."""

from contextlib import suppress
from pathlib import Path

import msgspec

from curate.errors import CurateError

EXPORT_VERSION = 1  # of manifest.json. Here, since an export can also be a source


class _Header(msgspec.Struct):
    format_version: int


def refuse_newer(path: Path, version: int, known: int, option: str | None = None) -> None:
    if version > known:
        other = f", or choose another place with {option}" * bool(option)
        raise CurateError(
            f"{path}: a newer curate wrote this (format {version}, and this one reads up to "
            f"{known}). Upgrade curate{other}."
        )


def refuse_newer_json(path: Path, known: int, option: str | None = None) -> None:
    """Reads the version alone, as a later format may have changed every other field."""
    with suppress(FileNotFoundError, IsADirectoryError, msgspec.DecodeError):
        header = msgspec.json.decode(path.read_bytes(), type=_Header)
        refuse_newer(path, header.format_version, known, option)
