"""The Hugging Face Hub, through huggingface_hub: pin a revision, list it, download."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import huggingface_hub as hub

from curate.errors import CurateError
from curate.runtime.faults import explaining_faults

Kind = Literal["dataset", "model"]


@dataclass(frozen=True)
class Repository:
    """A repository at one commit."""

    kind: Kind
    name: str
    commit: str

    def file_sizes(self) -> dict[str, int]:
        from huggingface_hub.errors import CachedRepoTreeNotFoundError

        place: Any = {"repo_id": self.name, "repo_type": self.kind, "revision": self.commit}
        try:
            files = hub.get_cached_repo_tree(**place)
        except CachedRepoTreeNotFoundError:
            with _explained(self.name):
                tree = hub.list_repo_tree(**place, recursive=True)
                files = [entry for entry in tree if isinstance(entry, hub.RepoFile)]
        return {file.path: file.size for file in files}

    def has_cached(self, name: str) -> bool:
        path = hub.try_to_load_from_cache(
            self.name, name, revision=self.commit, repo_type=self.kind
        )
        return isinstance(path, str)

    def download(self, names: list[str]) -> Path:
        """The folder in the Hub cache that holds these files."""
        from huggingface_hub.utils.tqdm import tqdm

        class QuietAtFirst(tqdm):
            """No bars for files that are in the cache already."""

            monitor_interval = 0  # or each such class would leave a thread behind

            def __init__(self, *args: Any, **options: Any) -> None:
                super().__init__(*args, **options | {"delay": 2, "leave": False})  # type: ignore[no-untyped-call]

        with explaining_faults(Path(hub.constants.HF_HUB_CACHE)), _explained(self.name):
            folder = hub.snapshot_download(
                self.name,
                repo_type=self.kind,
                revision=self.commit,
                allow_patterns=[glob.escape(name) for name in names],
                tqdm_class=QuietAtFirst,
            )
        return Path(folder)


def pin(kind: Kind, name: str, revision: str | None) -> Repository:
    """Resolve a branch or tag. Without a network this gives the commit last seen."""
    with _explained(name):
        commit = hub.HfApi().resolve_revision(name, repo_type=kind, revision=revision).resolved
    return Repository(kind, name, commit)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    import httpx2
    from huggingface_hub import errors

    try:
        yield
    except errors.GatedRepoError as error:
        raise CurateError(
            f"{name} is gated. Accept its terms on the Hub, then run `hf auth login`."
        ) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise CurateError(
            f"the Hub has no repository {name} that you can read. Check the name, and run "
            "`hf auth login` if it is private."
        ) from error
    except errors.RevisionNotFoundError as error:
        raise CurateError(f"{name} has no such revision. Check the part after `@`.") from error
    except (errors.RevisionResolutionError, httpx2.HTTPError, OSError) as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        raise CurateError(
            f"cannot fetch {name} from the Hub: {cause}. Check the network and your access, or "
            "use a local copy (--mirror for datasets, a path for tokenizers and judges)."
        ) from error
