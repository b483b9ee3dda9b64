"""Free the space that a workspace's cache takes."""

from dataclasses import dataclass
from pathlib import Path

from curate.cleaning.cache import cached_files, remove
from curate.cleaning.needs import needed
from curate.errors import CurateError
from curate.runtime.workspace import Workspace


@dataclass(frozen=True)
class Cleaned:
    n_files: int
    freed_bytes: int
    kept_bytes: int  # of the cache


def clean(*, work: str | Path = ".curate", all: bool = False) -> Cleaned:
    """Remove what the last build does not need, or with `all` the whole cache."""
    workspace = Workspace(Path(work))
    if not workspace.exists():
        raise CurateError(f"{workspace.root} is not a workspace. Name one with --work.")
    with workspace.held():
        sizes = {path: path.stat().st_size for path in cached_files(workspace)}
        kept = set() if all else needed(workspace, set(sizes))
        spare = sizes.keys() - kept
        remove(spare, workspace)
    freed = sum(sizes[path] for path in spare)
    return Cleaned(len(spare), freed, sum(sizes.values()) - freed)
