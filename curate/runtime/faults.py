"""What the system and DuckDB report, as errors that say what to do."""

import errno
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from curate.errors import CurateError

_NO_ROOM = {
    errno.ENOSPC: "the disk is full. Free some space, for instance with `curate clean`,",
    errno.EDQUOT: "your disk quota is used up. Free some space, for instance with `curate clean`,",
    errno.EFBIG: "a file has outgrown `ulimit -f` or the file system. Raise the limit",
}
# Of this block and those around it.
_written: ContextVar[tuple[Path, ...]] = ContextVar("written", default=())


class SystemFault(CurateError):
    """Explained already, so the blocks around it leave it as it is."""


@contextmanager
def explaining_faults(*written: Path) -> Iterator[None]:
    """`written` are the folders that the block writes to: a failed write seldom names its file."""
    earlier = sys.exception()  # one that the caller is handling
    outer = _written.set(_written.get() + written)
    try:
        yield
    except (SystemFault, BrokenPipeError):
        raise
    except Exception as error:
        chain = list(_chain(error, earlier))
        if any(map(_is_ctrl_c, chain)):
            raise KeyboardInterrupt from None
        if message := _lack_of_room(chain, _written.get()) or _other_fault(error):
            raise SystemFault(message) from error
        raise
    finally:
        _written.reset(outer)


def check_writable(folder: Path, option: str) -> None:
    """Before the work and not after it. A folder that is not there yet must be one to make."""
    nearest = next(each for each in (folder, *folder.parents) if each.exists())
    if not nearest.is_dir():
        raise CurateError(f"{nearest} is a file. Give {option} a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise CurateError(
            f"{nearest} is read-only. Make it writable, or choose another place with {option}."
        )


def _chain(error: BaseException | None, end: BaseException | None) -> Iterator[BaseException]:
    while error is not None and error is not end:
        yield error
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _is_ctrl_c(error: BaseException) -> bool:
    """DuckDB, and a library that is being imported, make an error of their own of it."""
    in_words = re.match(r"Query interrupted$|.*: KeyboardInterrupt:? *(\n|$)", str(error))
    return isinstance(error, KeyboardInterrupt) or bool(in_words)


def _lack_of_room(chain: list[BaseException], written: tuple[Path, ...]) -> str | None:
    """It overrules what was made of it on the way up, such as a damaged cache or a bad query."""
    for error in filter(_is_io, chain):
        for code, advice in _NO_ROOM.items():
            if getattr(error, "errno", None) == code or os.strerror(code) in str(error):
                place = _file_of(error) or _fullest(written) or "a file"
                return (
                    f"Cannot write to {place}: {advice} or choose another place. Then run the "
                    "command again."
                )
    return None


def _other_fault(error: Exception) -> str | None:
    import duckdb

    cause = str(error).partition("\n")[0].rstrip(".")
    if isinstance(error, MemoryError | duckdb.OutOfMemoryException):
        return (
            f"Memory ran out{f' ({cause})' * bool(cause)}. Run the command again with a higher "
            "--memory or a lower --workers."
        )
    if not _is_io(error):
        return None
    if isinstance(error, OSError) and error.filename:
        cause = f"{error.filename}: {error.strerror}"
    return f"{cause}. Check that the path can be read or written, and run the command again."


def _is_io(error: BaseException) -> bool:
    import duckdb

    # DuckDB reports a write that fails in a commit or a checkpoint as one of these.
    if isinstance(error, duckdb.TransactionException | duckdb.FatalException):
        return 'file "' in str(error)
    return isinstance(error, OSError | duckdb.IOException)


def _file_of(error: BaseException) -> object:
    quoted = re.search(r'file "(.+?)"', str(error))
    return getattr(error, "filename", None) or (quoted and quoted[1])


def _fullest(folders: tuple[Path, ...]) -> Path | None:
    present = filter(Path.exists, folders)
    return min(present, key=lambda folder: shutil.disk_usage(folder).free, default=None)
