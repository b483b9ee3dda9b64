"""An export as a release: the files that its manifest lists, if they are as it says."""

import tempfile
from pathlib import Path

from curate.errors import CurateError
from curate.output.manifest import FILE_NAME, read_manifest
from curate.output.reading import Export
from curate.publishing.destination import Revision
from curate.publishing.release import Release, hash_files
from curate.runtime.progress import Progress


def release_of(export: Export, progress: Progress) -> Release:
    manifest, hashes = export.manifest, export.manifest.file_hashes()
    paths = {name: export.folder / name for name in (*hashes, FILE_NAME)}
    for path in paths.values():
        if not path.is_file():
            raise CurateError(f"{path} is missing, so nothing was pushed. Build again.")
    files = hash_files(paths, progress)
    for name, sha256 in hashes.items():
        if files[name].sha256 != sha256:
            raise CurateError(
                f"{paths[name]} does not match its hash in the manifest, so nothing was pushed. "
                "Move it away, and build again."
            )
    return Release(files, f"Build {manifest.build_id}", _listed_files, manifest.card_globs)


def _listed_files(revision: Revision) -> list[str]:
    if FILE_NAME not in revision.files:
        return []
    with tempfile.TemporaryDirectory() as folder:
        revision.download(FILE_NAME, Path(folder))
        earlier = read_manifest(Path(folder))
    return [FILE_NAME, *earlier.file_hashes()] if earlier else []
