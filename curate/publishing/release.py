"""What a push sends, which of a repository's files it may replace, and its result."""

import hashlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from curate.errors import CurateError
from curate.runtime.keys import file_digests, file_signature
from curate.runtime.progress import Progress

if TYPE_CHECKING:
    from huggingface_hub import RepoFile

    from curate.publishing.destination import Revision


@dataclass(frozen=True)
class LocalFile:
    path: Path
    signature: tuple[int, ...]
    sha256: str

    def equals(self, remote: "RepoFile | None") -> bool:
        if remote is None or remote.size != self.path.stat().st_size:
            return False
        if remote.lfs:
            return remote.lfs.sha256 == self.sha256
        with self.path.open("rb") as file:
            as_git_does = hashlib.sha1(b"blob %d\0" % remote.size)
            return hashlib.file_digest(file, lambda: as_git_does).hexdigest() == remote.blob_id

    def check_unchanged(self) -> None:
        if not self.path.exists() or file_signature(self.path) != self.signature:
            raise CurateError(
                f"{self.path} changed during the push, so nothing was committed. Push again once "
                "nothing writes there."
            )


@dataclass(frozen=True)
class Release:
    files: dict[str, LocalFile]  # by their names in the repository
    message: str
    earlier_files: Callable[["Revision"], Collection[str]]  # those that an earlier push left
    loaded_patterns: Collection[str] = ()  # the card's globs


@dataclass(frozen=True)
class Push:
    repo: str
    url: str
    commit: str  # the revision to pin
    public: bool
    was_up_to_date: bool


def hash_files(paths: Mapping[str, Path], progress: Progress) -> dict[str, LocalFile]:
    signatures = {name: file_signature(path) for name, path in paths.items()}
    digests = file_digests(paths, progress)
    return {name: LocalFile(path, signatures[name], digests[name]) for name, path in paths.items()}
