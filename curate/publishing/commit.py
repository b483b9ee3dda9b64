"""Upload a release's large files, then put all of it in place with one commit."""

import logging
from fnmatch import fnmatchcase

import huggingface_hub as hub

from curate.errors import CurateError
from curate.output.manifest import CARD_NAME
from curate.publishing.destination import Destination, Revision
from curate.publishing.failures import explained, retried
from curate.publishing.release import Push, Release

_MOST_FILES = 25_000  # in one commit, says `create_commit`
# Xet records files when an upload ends. Small uploads leave an interruption little to lose.
_FILES_PER_UPLOAD = 8
_log = logging.getLogger(__name__)


def publish(release: Release, destination: Destination) -> Push:
    if len(release.files) > _MOST_FILES:
        raise CurateError(
            f"One commit takes {_MOST_FILES:,} files, and there are {len(release.files):,}. Push "
            "a smaller mix, or one with fewer configs."
        )
    with explained(destination.repo):
        parent = destination.open()
        ours = set(release.earlier_files(parent))
        changed = _differing(release, parent)
        _check_other_files(release, parent, ours, changed)
        stale = sorted(ours.intersection(parent.files).difference(release.files))
        commit = parent.commit
        if changed or stale:
            additions = _upload(release, changed, destination)
            commit = retried(lambda: _commit(release, additions, stale, parent))
    return Push(
        destination.repo, destination.url, commit, destination.public, commit == parent.commit
    )


def _differing(release: Release, revision: Revision) -> list[str]:
    return [n for n, file in release.files.items() if not file.equals(revision.files.get(n))]


def _check_other_files(
    release: Release, parent: Revision, ours: set[str], changed: list[str]
) -> None:
    repo = parent.destination.repo
    for name in sorted(parent.files.keys() - ours):
        is_loaded = any(fnmatchcase(name, pattern) for pattern in release.loaded_patterns)
        if name in changed and name == CARD_NAME:
            _log.warning(f"The card replaces {name} of {repo}, which stays in its history.")
        elif name in changed or (is_loaded and name not in release.files):
            harm = "this push would replace it" if name in changed else "it would load as a shard"
            raise CurateError(
                f"{repo} holds {name}, which no earlier push accounts for, and {harm}. Move or "
                "delete it on the Hub, or name another repository."
            )


def _upload(
    release: Release, names: list[str], destination: Destination
) -> list[hub.CommitOperationAdd]:
    additions = [hub.CommitOperationAdd(name, release.files[name].path) for name in names]
    for start in range(0, len(additions), _FILES_PER_UPLOAD):
        destination.api.preupload_lfs_files(
            destination.repo,
            additions[start : start + _FILES_PER_UPLOAD],
            repo_type="dataset",
            free_memory=False,
            # Otherwise the repository's .gitignore drops files from the commit without a word.
            gitignore_content="# Ignore nothing.",
        )
    return additions


def _commit(
    release: Release, additions: list[hub.CommitOperationAdd], stale: list[str], parent: Revision
) -> str:
    """Safe to repeat: a commit can land although its answer is lost."""
    destination = parent.destination
    head = destination.head()
    for file in release.files.values():
        file.check_unchanged()
    if head != parent.commit:
        now = destination.revision(head)
        if _differing(release, now) or now.files.keys() & stale:
            raise CurateError(
                f"{destination.repo} got the commit {head} during this push, which stopped. Look "
                "at that commit, and push again to follow it; finished uploads are kept."
            )
        return head
    return destination.api.create_commit(
        destination.repo,
        [*additions, *map(hub.CommitOperationDelete, stale)],
        repo_type="dataset",
        commit_message=release.message,
        parent_commit=parent.commit,
    ).oid
