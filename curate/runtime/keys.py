"""Cache keys. Every stored result is named after all that it depends on."""

import hashlib
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path

import msgspec
import xxhash

from curate.runtime.assets import PACKAGE, SQL
from curate.runtime.progress import Progress
from curate.runtime.threads import CheckWanted, map_in_threads

_LIBRARIES = (
    "duckdb",
    "gigatoken",
    "google-re2",
    "jinja2",
    "kingfisher-secret-scanner",
    "msgspec",
    "pyarrow",
    "tokenizers",
)


def digest(*values: object) -> str:
    return hashlib.sha256(msgspec.json.encode(values, enc_hook=str)).hexdigest()


def short_digest(*values: object) -> str:
    return xxhash.xxh3_128_hexdigest(msgspec.json.encode(values))


def file_digest(path: Path, check_wanted: CheckWanted = lambda: None) -> str:
    sha256, block = hashlib.sha256(), memoryview(bytearray(1 << 18))
    with path.open("rb", buffering=0) as file:
        while size := file.readinto(block):
            check_wanted()
            sha256.update(block[:size])
    return sha256.hexdigest()


def file_digests(
    paths: Mapping[str, Path], progress: Progress, workers: int | None = None
) -> dict[str, str]:
    from curate.runtime.workers import workers_for  # queries need no process pool

    sizes = [path.stat().st_size for path in paths.values()]
    n_threads = workers or workers_for(sum(sizes))
    digests = map_in_threads(file_digest, paths.values(), n_threads, progress, "Hashing", sizes)
    return dict(zip(paths, digests, strict=True))


def file_signature(path: Path) -> tuple[int, ...]:
    # No program can set ctime, so an edit that restores size and mtime still shows.
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def cache_key(*inputs: object) -> str:
    """A key that also changes with curate's own code, so an upgrade reuses nothing stale."""
    return digest(_code_digest(), *inputs)[:32]


@cache
def _code_digest() -> str:
    files = sorted([*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.jinja"), *SQL.glob("*.sql")])
    return digest([file.read_bytes() for file in files], [version(name) for name in _LIBRARIES])
