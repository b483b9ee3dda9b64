"""The part of a cache that queries, `show` and the next build would use."""

from collections.abc import Iterator
from pathlib import Path

from curate.runtime.database import literal_globs
from curate.runtime.workspace import Workspace
from curate.scan.packs import keys_in, pack_files
from curate.snapshot.reader import Snapshot

# Small, dear to make again, and named in no snapshot.
_ALWAYS_KEPT = ("benchmarks", "digests", "spot-checks")


def needed(workspace: Workspace, files: set[Path]) -> set[Path]:
    kept = {path for path in files if path.parent in map(workspace.cache.joinpath, _ALWAYS_KEPT)}
    listings = {path for path in files if path.parent == workspace.facts and path.suffix == ".keys"}
    parts = {path for path in files if path.parent.parent == workspace.candidates}
    lists = {path for path in files if path.parent == workspace.loads}
    results = listings | parts | lists
    if workspace.snapshot.exists() and workspace.state().has_outcomes:
        # What came later is the work of a plan or a stopped run, which the next one takes up.
        built_at = workspace.snapshot.stat().st_mtime_ns
        later = {path for path in results if path.stat().st_mtime_ns > built_at}
        with Snapshot(workspace) as snapshot, workspace.reading_cache():
            results &= later | set(_used(snapshot, listings, parts))
    return kept | results | {path for each in results & listings for path in pack_files(each)}


def _used(snapshot: Snapshot, listings: set[Path], parts: set[Path]) -> Iterator[Path]:
    workspace = snapshot.workspace

    def values(query: str, **code: str) -> list[str]:
        return [value for (value,) in snapshot.database.run(query, code).fetchall()]

    measured = {workspace.candidates / name for name in values("measured_parts")}
    yield from measured
    if not snapshot.has_origins:  # an earlier release's, whose scans this one cannot reuse
        return
    keys = set(values("clean_file_keys"))
    yield from (listing for listing in listings if not keys.isdisjoint(keys_in(listing)))
    if lists := [path for path in map(workspace.load_list, values("load_keys")) if path.exists()]:
        yield from lists
        loaded = values("loaded_parts", lists=literal_globs(lists))
        yield from (workspace.candidates / name for name in loaded)
    # A build measures somewhat past its cuts, and would do so again.
    methods = {part.parent for part in measured}
    if beyond := [part for part in parts - measured if part.parent in methods]:
        yield from map(Path, values("clean_current_parts", parts=literal_globs(beyond)))
