"""The files in a cache that curate wrote. It knows them by their names."""

import os
import re
from collections.abc import Iterator, Set
from contextlib import suppress
from pathlib import Path

from curate.runtime.workspace import Workspace

_KEY = "[0-9a-f]{32}"
_OWN_FILE = re.compile(
    rf"facts/{_KEY}\.(keys|parquet|texts)"
    rf"|(candidates/{_KEY}|loads)/{_KEY}\.parquet"
    rf"|(benchmarks|spot-checks|digests)/({_KEY})+"
    rf"|query-((?P<reader>\d{{1,9}})-)?{_KEY}/duckdb_temp_[^/]+"
    r"|scratch/.+"
)


def cached_files(workspace: Workspace) -> Iterator[Path]:
    """Without the spills of a query that still runs. Links are not followed."""
    for folder, _, names in os.walk(workspace.cache):
        for path in (Path(folder, name) for name in names):
            own = _OWN_FILE.fullmatch(path.relative_to(workspace.cache).as_posix())
            if own and not path.is_symlink() and not _is_running(own["reader"]):
                yield path


def remove(paths: Set[Path], workspace: Workspace) -> None:
    """With the folders that this leaves empty."""
    for path in paths:
        path.unlink()
    folders = {workspace.cache / f for p in paths for f in p.relative_to(workspace.cache).parents}
    for folder in sorted(folders - {workspace.cache}, reverse=True):
        with suppress(OSError):
            folder.rmdir()


def _is_running(process: str | None) -> bool:
    if not process:
        return False
    try:
        with suppress(PermissionError):  # another user's
            os.kill(int(process), 0)
    except ProcessLookupError:
        return False
    return True
