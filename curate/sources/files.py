"""Each source's files, fetched and named as exports show them."""

import os
from pathlib import Path

from curate.recipe.model import Source
from curate.sources.patterns import Match
from curate.sources.reader import SourceFile


def source_files(source: Source, matches: list[Match], base: Path) -> list[SourceFile]:
    """In name order, each file once. No name gives away a folder above the data."""
    named: dict[Path, str] = {}
    local = [_plain(name) for match in matches if not match.origin for name in match.names]
    if local:
        is_inside = all(path.is_relative_to(base) for path in local)
        root = base if is_inside else os.path.commonpath([path.parent for path in local])
        named = {path: path.relative_to(root).as_posix() for path in local}
    for match in matches:
        if match.origin:
            folder = match.folder()
            named |= {folder / name: f"{match.origin}/{name}" for name in match.names}
    columns = source.columns.model_dump(exclude_none=True) if source.columns else None
    files = [SourceFile.at(path, name, columns) for path, name in named.items()]
    return sorted(files, key=lambda file: file.name)


def _plain(name: str) -> Path:
    """Without `..`, but with links kept: in the Hub cache, only the link has the file's name."""
    return Path(os.path.normpath(name))
