"""The output folder appears whole or not at all, and holds nothing but what curate wrote."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from curate.errors import CurateError
from curate.output.manifest import FILE_NAME, Manifest, read_manifest
from curate.runtime.keys import digest, file_digest

_LITTER = (".DS_Store", "Thumbs.db")


class OutputFolder:
    def __init__(self, path: Path, workspace: Path) -> None:
        self.path = path.expanduser().resolve()
        for inner, what in ((workspace, "the workspace"), (Path.cwd(), "the current folder")):
            if inner.is_relative_to(self.path):
                raise CurateError(
                    f"{self.path} holds {what}, and a build replaces its output folder whole. "
                    "Choose a folder of its own with --out."
                )
        if self.path.is_mount():
            raise CurateError(f"{self.path} is a mount point. Give --out a folder inside it.")
        # Named after the workspace, whose lock makes them ours alone.
        stem = f".{self.path.name}.curate-{digest(workspace)[:8]}"
        self._new = self.path.with_name(f"{stem}.new")
        self._old = self.path.with_name(f"{stem}.old")

    def check_replaceable(self) -> None:
        if not self.path.exists():
            return
        if not self.path.is_dir():
            raise CurateError(f"{self.path} is a file. Give --out a folder.")
        present = {
            path.relative_to(self.path).as_posix()
            for path in self.path.rglob("*")
            if (path.is_symlink() or not path.is_dir()) and path.name not in _LITTER
        }
        if not present:
            return
        manifest = read_manifest(self.path)
        if manifest is None:
            raise CurateError(
                f"{self.path} is not empty, and this version of curate did not write it. Choose "
                "another folder with --out."
            )
        edited = {
            name
            for name in present & manifest.other_files.keys()
            if file_digest(self.path / name) != manifest.other_files[name]
        }
        if foreign := edited | (present - {FILE_NAME, *manifest.file_hashes()}):
            raise CurateError(
                f"{self.path / min(foreign)} was added or edited after the last build, and a new "
                "build would delete it. Move it away, or choose another folder with --out."
            )

    def intact_export(self, build_id: str | None) -> Manifest | None:
        """The manifest, if the folder holds exactly this build."""
        manifest = read_manifest(self.path)
        if manifest is None or not manifest.build_id == build_id == manifest.content_id():
            return None
        paths = {self.path / name: sha256 for name, sha256 in manifest.file_hashes().items()}
        is_intact = all(path.is_file() and file_digest(path) == sha for path, sha in paths.items())
        return manifest if is_intact else None

    def recover(self) -> None:
        """Undo what a killed build left."""
        if self._old.exists() and not self.path.exists():
            self._old.rename(self.path)
        for leftover in (self._new, self._old):
            shutil.rmtree(leftover, ignore_errors=True)

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """An empty folder that takes the output's place once the block has ended well."""
        self._new.mkdir(parents=True)
        try:
            yield self._new
            self.check_replaceable()
            if self.path.exists():
                self.path.rename(self._old)
            self._new.rename(self.path)
        finally:
            self.recover()
