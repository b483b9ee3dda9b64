"""Publish an export on the Hugging Face Hub."""

from pathlib import Path

from curate.output.reading import Export
from curate.publishing.commit import publish
from curate.publishing.destination import Destination
from curate.publishing.mixes import release_of
from curate.publishing.privacy import check_nothing_private
from curate.publishing.release import Push
from curate.runtime.progress import Progress, silent


def push(
    folder: str | Path, repo: str, public: bool = False, *, progress: Progress = silent
) -> Push:
    """Make the dataset `repo`, named OWNER/NAME, hold the export in `folder`, in one commit."""
    export = Export.at(folder)
    check_nothing_private(export)
    destination = Destination(repo, public=public)
    destination.check()
    return publish(release_of(export, progress), destination)
