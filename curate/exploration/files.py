"""A build's files, for fetching text after it has ended."""

from pathlib import Path

from curate.errors import CurateError
from curate.runtime.workspace import Workspace
from curate.snapshot.origins import FileOrigin, SourceOrigin
from curate.sources.reader import SourceFile


def source_file(packed: bytes, source: SourceOrigin, workspace: Workspace) -> SourceFile:
    file = FileOrigin.unpacked(packed).file(source.reading, workspace)
    if file.stored_in and not file.stored_in.exists():
        raise CurateError(f"The stored text of {file.name} was deleted. Build again.")
    if file.has_changed():
        raise not_as_built(file.path)
    return file


def not_as_built(path: Path) -> CurateError:
    if path.exists():
        return CurateError(f"{path} was changed since the build. Build again.")
    return CurateError(
        f"{path} was moved or removed since the build, and a workspace knows it by its full path. "
        "Build again, also if the whole project was moved."
    )
