"""Where `curate export` writes. It replaces its own output, but never a build's."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from curate.conversion.receipt import read_receipt
from curate.errors import CurateError
from curate.output.folder import OwnFiles, WholeFolder, files_of
from curate.output.manifest import read_manifest
from curate.output.reading import Export
from curate.output_names import RECEIPT
from curate.runtime.faults import check_writable


class Destination(WholeFolder):
    _run = "export"

    def __init__(self, path: Path, source: Export) -> None:
        origin = source.folder.resolve()
        super().__init__(path, {"the input": origin}, "export")
        if self.path.is_relative_to(origin):
            raise CurateError(
                f"{self.path} is inside {origin}, which must hold only what the build wrote. "
                "Choose a folder outside it with --out."
            )

    def _own_files(self) -> OwnFiles | None:
        if written := read_receipt(self.path):
            return {RECEIPT: None, **written.files}
        manifest = read_manifest(self.path)
        if manifest and not manifest.resharded_from:
            raise CurateError(
                f"{self.path} holds a build, which an export does not replace. Choose another "
                "folder with --out."
            )
        return files_of(manifest) if manifest else None

    @contextmanager
    def filling(self) -> Iterator[tuple[Path, Path]]:
        """`replacing`, for one run at a time, and a folder for work that outlasts a kill."""
        check_writable(self.path.parent, "--out")
        with self._staging.alone(
            f"Another export is writing {self.path}. Wait for it, or choose another folder with "
            "--out."
        ):
            self.check_replaceable()
            with self._staging.kept() as kept, self.replacing() as folder:
                yield folder, kept
