"""The output folder appears whole or not at all, and holds nothing but what curate wrote."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from curate.errors import CurateError
from curate.output.manifest import FILE_NAME, Manifest, read_manifest
from curate.output.reading import Export
from curate.runtime.faults import check_writable, explaining_faults
from curate.runtime.formats import EXPORT_VERSION, refuse_newer_json
from curate.runtime.keys import digest, file_digest
from curate.runtime.progress import silent
from curate.runtime.staging import Staging

_LITTER = (".DS_Store", "Thumbs.db")


# The files that curate wrote into a folder, each with its SHA-256 if an edit must be kept.
OwnFiles = dict[str, str | None]


def files_of(manifest: Manifest) -> OwnFiles:
    return {**dict.fromkeys([FILE_NAME, *manifest.file_hashes()]), **manifest.other_files}


class WholeFolder(ABC):
    _run: str  # what messages call the work that fills it

    def __init__(self, path: Path, spared: dict[str, Path], owner: str) -> None:
        self.path = path.expanduser().resolve()
        for what, inner in (spared | {"the current folder": Path.cwd()}).items():
            if inner.is_relative_to(self.path):
                raise CurateError(
                    f"{self.path} holds {what}, and each {self._run} replaces its output folder "
                    "whole. Choose a folder of its own with --out."
                )
        if self.path.is_mount():
            raise CurateError(f"{self.path} is a mount point. Give --out a folder inside it.")
        self._staging = Staging(self.path, owner)

    @abstractmethod
    def _own_files(self) -> OwnFiles | None:
        """None if curate did not write the folder."""

    def check_replaceable(self) -> None:
        for folder in (self.path, self.path.parent, *self.path.glob("*/")):
            check_writable(folder, "--out")
        present = {
            path.relative_to(self.path).as_posix()
            for path in self.path.rglob("*")
            if (path.is_symlink() or not path.is_dir()) and path.name not in _LITTER
        }
        if not present:
            return
        refuse_newer_json(self.path / FILE_NAME, EXPORT_VERSION, "--out")
        own = self._own_files()
        if own is None:
            raise CurateError(
                f"{self.path} is not empty, and this version of curate did not write it. Choose "
                "another folder with --out."
            )
        edited = {
            name for name in present if own.get(name) and file_digest(self.path / name) != own[name]
        }
        if foreign := edited | (present - own.keys()):
            raise CurateError(
                f"{self.path / min(foreign)} was added or edited after the last {self._run}, and a "
                f"new {self._run} would delete it. Move it away, or choose another folder with "
                "--out."
            )

    def recover(self) -> None:
        self._staging.recover()

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """An empty folder that takes the output's place once the block has ended well."""
        with self._staging.folder() as new, explaining_faults(self.path.parent):
            yield new
            self.check_replaceable()
            self._staging.swap()


class OutputFolder(WholeFolder):
    _run = "build"

    def __init__(self, path: Path, workspace: Path) -> None:
        super().__init__(path, {"the workspace": workspace}, digest(workspace)[:8])

    def _own_files(self) -> OwnFiles | None:
        manifest = read_manifest(self.path)
        return files_of(manifest) if manifest else None

    def intact_export(self, build_id: str | None, workers: int | None) -> Manifest | None:
        """The manifest, if the folder holds exactly this build."""
        manifest = read_manifest(self.path)
        if manifest is None or not manifest.build_id == build_id == manifest.content_id():
            return None
        damaged = Export(self.path, manifest, workers).damaged(manifest.file_hashes(), silent)
        return None if any(damaged) else manifest
