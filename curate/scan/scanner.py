"""Scan the files whose facts are not stored yet."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from curate.runtime.progress import Advance
from curate.runtime.session import Session
from curate.scan.packs import Stored, stored_scans, write_pack
from curate.scan.tasks import Scanned, ScanTask, scan_task
from curate.sources.reader import SourceFile

# What opening a file costs, in the bytes that could be read in that time.
_BYTES_PER_FILE = 20_000
# A small input is cut finer, so that no worker waits long for its first block or for the last.
_BLOCKS_PER_WORKER = 4
_SMALLEST_BLOCK_BYTES = 4 << 20


class Scan(NamedTuple):
    files: dict[str, SourceFile]  # by key, ready to fetch from
    facts: list[Path]


def scan(session: Session, files: Iterable[SourceFile]) -> Scan:
    by_key = {file.key: file for file in files}
    stored = stored_scans(session.workspace, by_key, only_final=True)
    if new := [file for key, file in by_key.items() if key not in stored]:
        _scan_files(session, new)
        stored = stored_scans(session.workspace, by_key, only_final=False)
    return as_scanned(by_key, stored)


def as_scanned(by_key: Mapping[str, SourceFile], stored: Mapping[str, Stored]) -> Scan:
    ready = {}
    n_shown: Counter[str] = Counter()
    for key, file in by_key.items():
        if name := stored[key].shown_name:
            # Two names may differ only in what was taken out of them.
            n_shown[name] += 1
            name += f"#{n_shown[name]}" * (n_shown[name] > 1)
        ready[key] = replace(
            file, name=name or file.name, stored_in=stored[key].texts, scanned_as=key
        )
    return Scan(ready, sorted({stored[key].facts for key in by_key}))


def _scan_files(session: Session, files: list[SourceFile]) -> None:
    all_bytes, scratch = sum(file.n_bytes for file in files), session.workspace.scratch
    share = all_bytes // (_BLOCKS_PER_WORKER * session.workers.count)
    block_bytes = min(session.sizes.scan_bytes, max(share, _SMALLEST_BLOCK_BYTES))
    packs = _packs(files, min(block_bytes, session.sizes.scan_bytes // 4))

    def tasks() -> Iterator[ScanTask]:
        for number, pack in enumerate(packs):
            if len(pack) > 1:
                yield ScanTask(number, [(file, None) for file in pack], scratch)
            else:
                for block in pack[0].blocks(block_bytes):
                    yield ScanTask(number, [(pack[0], block)], scratch)

    results = session.workers.map(scan_task, tasks())
    with session.progress("Scanning", all_bytes, "bytes") as advance:
        for number, of_pack in groupby(results, lambda result: result.pack):
            pack = packs[number]
            shown = _shown(of_pack, sum(file.n_bytes for file in pack), block_bytes, advance)
            write_pack(session.workspace, pack, shown)


def _packs(files: list[SourceFile], pack_bytes: int) -> list[list[SourceFile]]:
    """Files that one core must read whole go first, so that none is left to run alone."""
    packs: list[list[SourceFile]] = []
    room = 0
    for file in sorted(files, key=lambda file: (not file.is_compressed, -file.n_bytes)):
        size = file.n_bytes * (5 if file.is_compressed else 1) + _BYTES_PER_FILE
        if size > room:
            packs.append([])
            room = pack_bytes
        packs[-1].append(file)
        room -= size
    return packs


def _shown(
    results: Iterator[Scanned], n_bytes: int, block_bytes: int, advance: Advance
) -> Iterator[Scanned]:
    for result in results:
        advance(step := min(n_bytes, block_bytes))
        n_bytes -= step
        yield result
    advance(n_bytes)
