"""Whether the folder holds the files that the manifest lists, and no other shard."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from curate.output.manifest import FILE_NAME
from curate.output.reading import Export
from curate.runtime.progress import Progress
from curate.verification.result import Failure


def file_failures(export: Export, progress: Progress) -> Iterator[Failure]:
    manifest = export.manifest
    if (content_id := manifest.content_id()) != manifest.build_id:
        cause = f"build_id is {manifest.build_id}, but its contents give {content_id}"
        yield Failure("files", cause, FILE_NAME)
    for name, cause in export.damaged(manifest.file_hashes(), progress):
        yield Failure("files", cause, name)
    for name in unlisted_files(export):
        if any(fnmatchcase(name, pattern) for pattern in manifest.card_globs):
            yield Failure("files", "is not in the manifest, but the card would load it", name)


def unlisted_files(export: Export) -> list[str]:
    """Hidden ones aside, such as those of a download or a clone."""
    paths = [*export.folder.glob("[!.]*"), *export.folder.glob("[!.]*/[!.]*")]
    names = {path.relative_to(export.folder).as_posix() for path in paths if not path.is_dir()}
    return sorted(names - {FILE_NAME, *export.manifest.file_hashes()})
