"""An export as a release: the files that its manifest lists, if they are as it says."""

import tempfile
from pathlib import Path

from curate.output.manifest import FILE_NAME, read_manifest
from curate.output.reading import Export
from curate.publishing.destination import Revision
from curate.publishing.release import LocalFile, Release, hash_files
from curate.runtime.progress import Progress, silent


def release_of(export: Export, progress: Progress) -> Release:
    manifest, hashes = export.manifest, export.manifest.file_hashes()
    with export.held_to_manifest(hashes, progress) as signatures:
        files = {n: LocalFile(export.folder / n, signatures[n], hashes[n]) for n in hashes}
    files |= hash_files({FILE_NAME: export.folder / FILE_NAME}, silent)
    return Release(files, f"Build {manifest.build_id}", _listed_files, manifest.card_globs)


def _listed_files(revision: Revision) -> list[str]:
    if FILE_NAME not in revision.files:
        return []
    with tempfile.TemporaryDirectory() as folder:
        revision.download(FILE_NAME, Path(folder))
        earlier = read_manifest(Path(folder))
    return [FILE_NAME, *earlier.file_hashes()] if earlier else []
