"""A dataset repository that is pushed to, and who may see it."""

from dataclasses import dataclass
from pathlib import Path

import huggingface_hub as hub
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from curate.errors import CurateError
from curate.publishing.failures import explained, retried


class Destination:
    def __init__(self, repo: str, *, public: bool) -> None:
        if not _is_full_name(repo):
            raise CurateError(f'"{repo}" is no name of a repository. Write OWNER/NAME.')
        if not (token := hub.get_token()):
            raise CurateError("Pushing needs a Hugging Face token. Run `hf auth login`.")
        self.repo, self.public = repo, public
        # Given outright, or HF_HUB_DISABLE_IMPLICIT_TOKEN would hide a private repository.
        self.api = hub.HfApi(token=token)

    @property
    def url(self) -> str:
        return f"{self.api.endpoint}/datasets/{self.repo}"

    def check(self) -> None:
        """Before any long work. It creates nothing."""
        with explained(self.repo):
            self._head_if_any()

    def open(self) -> "Revision":
        """The newest revision, of a new repository if there is none."""
        if commit := self._head_if_any():
            return retried(lambda: self.revision(commit))
        retried(
            lambda: self.api.create_repo(
                self.repo, repo_type="dataset", private=not self.public, exist_ok=True
            )
        )
        return retried(lambda: self.revision(self.head()))

    def head(self) -> str:
        """The newest commit. Each look also checks the visibility."""
        info = self.api.dataset_info(self.repo, timeout=60)
        if not info.private and not self.public:
            raise CurateError(
                f"{self.repo} is public. Pass --public to push there, or name another."
            )
        if info.private and self.public:
            raise CurateError(
                f"{self.repo} is private. Make it public on the Hub, or leave out --public."
            )
        return info.sha or ""

    def revision(self, commit: str) -> "Revision":
        tree = self.api.list_repo_tree(
            self.repo, repo_type="dataset", revision=commit, recursive=True
        )
        return Revision(self, commit, {e.path: e for e in tree if isinstance(e, hub.RepoFile)})

    def _head_if_any(self) -> str | None:
        try:
            return retried(self.head)
        except RepositoryNotFoundError as error:
            # The client also calls a refused token "not found".
            if error.response.status_code == 401 and "X-Error-Code" not in error.response.headers:
                raise
            return None


@dataclass(frozen=True)
class Revision:
    destination: Destination
    commit: str
    files: dict[str, hub.RepoFile]

    def download(self, name: str, folder: Path) -> None:
        place = self.destination
        place.api.hf_hub_download(
            place.repo, name, repo_type="dataset", revision=self.commit, local_dir=folder
        )


def _is_full_name(repo: str) -> bool:
    """Without an owner, the Hub would look a name up in one place and create it in another."""
    try:
        validate_repo_id(repo)
    except HFValidationError:
        return False
    return "/" in repo
