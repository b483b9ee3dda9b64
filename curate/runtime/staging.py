"""Fill a hidden folder, and put it in another's place in one step."""

import ctypes
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from curate.errors import CurateError

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


class Staging:
    def __init__(self, path: Path, owner: str) -> None:
        """`owner` names the hidden folders, and a lock must make them its alone."""
        self._path = path
        self._new, self._old, self._kept, self._lock = (
            path.with_name(f".{path.name}.curate-{owner}.{end}")
            for end in ("new", "old", "kept", "lock")
        )

    @contextmanager
    def alone(self, refusal: str) -> Iterator[None]:
        """That lock, for an owner that has no other."""
        self._lock.parent.mkdir(parents=True, exist_ok=True)
        with held(self._lock, refusal):
            try:
                self.recover()
                yield
            finally:
                # Before the release, so that filelock refuses a run that has opened this file.
                self._lock.unlink()

    def recover(self) -> None:
        """Undo what a killed run left."""
        if self._old.exists() and not self._path.exists():
            self._old.rename(self._path)
        for leftover in (self._new, self._old):
            shutil.rmtree(leftover, ignore_errors=True)

    @contextmanager
    def folder(self) -> Iterator[Path]:
        """It is empty, and is lost unless the block calls `swap`."""
        self._new.mkdir(parents=True)
        try:
            if self._path.exists():  # a private folder stays private
                shutil.copymode(self._path, self._new)
            yield self._new
        finally:
            self.recover()

    @contextmanager
    def kept(self) -> Iterator[Path]:
        """A private folder that outlasts the block only if the run is killed."""
        self._kept.mkdir(mode=0o700, exist_ok=True)
        try:
            yield self._kept
        finally:
            shutil.rmtree(self._kept, ignore_errors=True)

    def swap(self) -> None:
        if self._path.exists():
            if _exchanged(self._new, self._path):
                return
            self._path.rename(self._old)
        self._new.rename(self._path)


@contextmanager
def held(lock: Path, refusal: str) -> Iterator[None]:
    """The system frees the lock if its process is killed."""
    try:
        acquired = filelock.FileLock(lock).acquire(blocking=False)
    except filelock.Timeout:
        raise CurateError(refusal) from None
    with acquired:
        yield


def _exchanged(one: Path, other: Path) -> bool:
    """Only Linux has this call, and NFS refuses it."""
    call = getattr(ctypes.CDLL(None), "renameat2", None)
    return bool(
        call and call(_AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _RENAME_EXCHANGE) == 0
    )
