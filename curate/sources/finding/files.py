"""Each source's files, fetched and named as exports show them."""

import os
from itertools import count
from pathlib import Path

from curate.sources.finding.patterns import Match
from curate.sources.reader import SourceFile
from curate.sources.reading import Reading


def source_files(reading: Reading, matches: list[Match], base: Path | None) -> list[SourceFile]:
    """In name order, each file once. No name gives away a folder above `base` or the data."""
    # Without `..`, but with links kept: in the Hub cache, only the link has the file's name.
    found = _local_names([match for match in matches if not match.origin], base)
    for match in matches:
        if match.origin:
            folder = match.folder()
            found |= {str(folder / n): (f"{match.origin}/{n}", match.is_named) for n in match.names}
    files = [
        SourceFile.at(
            Path(path),
            os.fsencode(name).decode(errors="backslashreplace"),
            reading,
            is_named=is_named,
        )
        for path, (name, is_named) in found.items()
    ]
    return sorted(files, key=lambda file: file.name)


def _local_names(matches: list[Match], base: Path | None) -> dict[str, tuple[str, bool]]:
    """By path: the name, and whether a pattern named the file outright."""
    # Without `..`, but with links kept: in the Hub cache, only the link has the file's name.
    groups = [(list(map(os.path.normpath, m.names)), m.is_named) for m in matches if m.names]
    if not groups:
        return {}
    folders = [
        Path(os.path.commonpath({os.path.split(p)[0] for p in paths})) for paths, _ in groups
    ]
    shared = Path(os.path.commonpath(folders))
    if base and shared.is_relative_to(base):
        folders, shared = [base] * len(groups), base
    # Patterns that lie far apart keep only as many of their folders as tell their files apart.
    for depth in count(1):
        found: dict[str, tuple[str, bool]] = {}
        for (paths, is_named), folder in zip(groups, folders, strict=True):
            prefix = "".join(f"{part}/" for part in folder.relative_to(shared).parts[-depth:])
            for path in paths:
                name = prefix + path.removeprefix(str(folder)).removeprefix("/")
                earlier, was_named = found.get(path, (name, False))
                found[path] = max(name, earlier, key=len), is_named or was_named
        if len({name for name, _ in found.values()}) == len(found):
            break
    return found
