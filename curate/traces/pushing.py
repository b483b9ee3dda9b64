"""Publish a run's files on the Hub."""

from pathlib import Path

from curate.output.manifest import CARD_NAME
from curate.output_names import SCENARIO_FILES, TRACE_CARD
from curate.publishing.commit import publish
from curate.publishing.destination import Destination, Revision
from curate.publishing.release import Push, Release, hash_files
from curate.runtime.progress import Progress


def push_traces(
    folder: Path, names: list[str], destination: Destination, progress: Progress
) -> Push:
    # The Hub shows README.md as the card.
    paths = {name: folder / name for name in names} | {CARD_NAME: folder / TRACE_CARD}

    def earlier_files(revision: Revision) -> list[str]:
        # Earlier scenarios go too: they may hold what this run was told to remove.
        return [*SCENARIO_FILES, *paths] if TRACE_CARD in revision.files else []

    release = Release(hash_files(paths, progress), "Traces from curate", earlier_files)
    return publish(release, destination)
