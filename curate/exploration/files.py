"""A build's files, for fetching text after it has ended."""

from curate.errors import CurateError
from curate.runtime.workspace import Workspace
from curate.snapshot.origins import FileOrigin, SourceOrigin
from curate.sources.reader import SourceFile


def source_file(packed: bytes, source: SourceOrigin, workspace: Workspace) -> SourceFile:
    file = FileOrigin.unpacked(packed).file(source.reading, workspace)
    if file.stored_in and not file.stored_in.exists():
        raise CurateError(f"The stored text of {file.name} was deleted. Build again.")
    if file.has_changed():
        raise CurateError(f"{file.path} was changed or removed since the build. Build again.")
    return file
