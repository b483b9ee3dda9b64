"""Whether the folder holds the files that the manifest lists, and no other shard."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from curate.output.manifest import FILE_NAME
from curate.output.reading import Export
from curate.runtime.keys import file_digest
from curate.runtime.progress import Progress
from curate.runtime.workers import Workers
from curate.verification.result import Failure


def file_failures(export: Export, workers: Workers, progress: Progress) -> Iterator[Failure]:
    manifest = export.manifest
    if (content_id := manifest.content_id()) != manifest.build_id:
        cause = f"build_id is {manifest.build_id}, but its contents give {content_id}"
        yield Failure("files", cause, FILE_NAME)
    hashes = manifest.file_hashes()
    paths = {name: path for name in hashes if (path := export.folder / name).is_file()}
    yield from (Failure("files", "is missing", name) for name in hashes if name not in paths)
    with progress("Hashing", sum(p.stat().st_size for p in paths.values()), "bytes") as advance:
        for name, found in zip(paths, workers.map(file_digest, paths.values()), strict=True):
            advance(paths[name].stat().st_size)
            if found != hashes[name]:
                yield Failure("files", "has changed: its SHA-256 is not the manifest's", name)
    globs = {f"{shard.config}/{shard.split}-*.parquet" for shard in manifest.shards}
    for name in unlisted_files(export):
        if any(fnmatchcase(name, pattern) for pattern in globs):
            yield Failure("files", "is not in the manifest, but the card would load it", name)


def unlisted_files(export: Export) -> list[str]:
    """Hidden ones aside, such as those of a download or a clone."""
    paths = [*export.folder.glob("[!.]*"), *export.folder.glob("[!.]*/[!.]*")]
    names = {path.relative_to(export.folder).as_posix() for path in paths if not path.is_dir()}
    return sorted(names - {FILE_NAME, *export.manifest.file_hashes()})
