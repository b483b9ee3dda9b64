"""An export that is there already: its manifest, template and tokenizer."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

import msgspec

from curate.errors import CurateError, suggestion
from curate.output.manifest import FILE_NAME, TEMPLATE_NAMES, Manifest, Shard
from curate.output_names import RECEIPT, TRACE_CARD
from curate.runtime.formats import EXPORT_VERSION, refuse_newer_json
from curate.runtime.keys import file_digests, file_signature
from curate.runtime.progress import Progress

if TYPE_CHECKING:
    from curate.tokens.template import ChatTemplate
    from curate.tokens.tokenizer_files import TokenizerFiles


Signatures = dict[str, tuple[int, ...]]

_OTHER_OUTPUTS = {
    RECEIPT: "This is a trainer's format from `curate export`. ",
    TRACE_CARD: "These are traces, which `curate traces --push-to-hub` publishes. ",
}


@dataclass(frozen=True)
class Export:
    folder: Path
    manifest: Manifest
    workers: int | None = None  # that hash its files

    @classmethod
    def at(cls, folder: str | Path, workers: int | None = None) -> "Export":
        path = Path(folder).expanduser() / FILE_NAME
        if not path.is_file():
            known = (what for name, what in _OTHER_OUTPUTS.items() if path.with_name(name).exists())
            raise CurateError(
                f"There is no {path}. {next(known, '')}Name a folder that `curate build` wrote."
            )
        refuse_newer_json(path, EXPORT_VERSION)
        try:
            manifest = msgspec.json.decode(path.read_bytes(), type=Manifest)
        except msgspec.DecodeError as error:
            raise CurateError(
                f"{path} is not a manifest of curate's ({error}). Restore it, or build again."
            ) from error
        for name in map(PurePosixPath, manifest.file_hashes()):
            if name.is_absolute() or ".." in name.parts:
                raise CurateError(f"{path} lists {name}, outside its folder. Build again.")
        return cls(path.parent, manifest, workers)

    def shards(self, config: str) -> list[Shard]:
        if config not in (configs := self.manifest.configs):
            raise CurateError(
                f'{self.folder} has no config "{config}". {suggestion(config, configs)}'
            )
        return [shard for shard in self.manifest.shards if shard.config == config]

    def paths(self, config: str) -> list[Path]:
        """Empty if there is no such config."""
        return [self.folder / s.path for s in self.manifest.shards if s.config == config]

    def damaged(self, names: Collection[str], progress: Progress) -> Iterator[tuple[str, str]]:
        """Each of these files that is not as the manifest says, and how."""
        expected = self.manifest.file_hashes()
        paths = {name: path for name in names if (path := self.folder / name).is_file()}
        yield from ((name, "is missing") for name in names if name not in paths)
        for name, sha256 in file_digests(paths, progress, self.workers).items():
            if sha256 != expected[name]:
                yield name, "has changed: its SHA-256 is not the manifest's"

    @contextmanager
    def held_to_manifest(self, names: Collection[str], progress: Progress) -> Iterator[Signatures]:
        """Yields the files' signatures from before they were hashed."""
        with self.undisturbed(names) as signatures:
            for name, cause in self.damaged(names, progress):
                raise CurateError(
                    f"{self.folder / name} {cause}. Restore it, or build again without it."
                )
            yield signatures

    @contextmanager
    def undisturbed(self, names: Collection[str]) -> Iterator[Signatures]:
        """For a block that reads these files, which a build may replace meanwhile."""
        before = self._signatures(names)
        try:
            yield before
        finally:
            if touched := before.items() ^ self._signatures(names).items():
                raise CurateError(
                    f"{self.folder / min(touched)[0]} changed while it was read. Run the command "
                    "again once nothing writes there."
                )

    def _signatures(self, names: Collection[str]) -> Signatures:
        return {n: file_signature(path) for n in names if (path := self.folder / n).is_file()}

    def tokenizer(self, reference: str | Path | None) -> "TokenizerFiles":
        """The one that the build counted with. `reference` says where, if not on the Hub."""
        from curate.tokens.tokenizer_files import find_tokenizer

        used = self.manifest.tokenizer
        if reference is None and not used.revision:
            raise CurateError(
                f'{self.folder} was counted with the local tokenizer "{used.name}". Name its '
                "folder with --tokenizer."
            )
        files = find_tokenizer(str(reference or f"{used.name}@{used.revision}"), Path.cwd())
        if files.sha256 != used.sha256:
            raise CurateError(
                f'{files.folder} is not the tokenizer "{used.name}" that {self.folder} was counted '
                "with: its files differ. Name that one with --tokenizer."
            )
        return files

    @property
    def template_names(self) -> dict[str, str]:
        """By use, the default first."""
        listed = self.manifest.other_files
        return {use: name for use, name in TEMPLATE_NAMES.items() if name in listed}

    def template_texts(self) -> dict[str, str]:
        names = self.template_names
        return {use: (self.folder / name).read_bytes().decode() for use, name in names.items()}

    def template(self, tokenizer: "TokenizerFiles") -> "ChatTemplate":
        from curate.tokens.template import ChatTemplate
        from curate.tokens.tokenizer_files import read_tokenizer

        used = self.manifest.chat_template
        variables = read_tokenizer(tokenizer).named_tokens | used.options
        return ChatTemplate(used.name, self.template_texts(), variables, used.date)
