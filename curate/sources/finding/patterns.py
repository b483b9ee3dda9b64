"""From a source's `path` to the files that it names, on disk or on the Hub."""

import glob
import json
import logging
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from curate.errors import CurateError, closest
from curate.output_names import TRACE_DATA
from curate.runtime import hub
from curate.runtime.formats import EXPORT_VERSION, refuse_newer_json
from curate.sources.containers import FORMATS, suffix_of
from curate.sources.finding import splits
from curate.sources.finding.folders import (
    files_under,
    is_bookkeeping,
    is_export,
    is_of_traces,
    is_output,
)

_HUB_PATH = re.compile(r"hf://datasets/([\w.-]+/[\w.-]+)(?:@(refs/\w+/\w+|[^/]+))?(?:/(.*))?")
_OTHER_DATA = (".zip", ".tar", ".tar.gz", ".tgz", ".7z", ".lz4", ".xlsx", ".pkl")
_UNREAD = f"{FORMATS}. Unpack, rename or convert others."
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Match:
    """The files that one path names."""

    origin: str | None  # `hf://datasets/OWNER/NAME`, or None for local files
    names: list[str]  # inside that repository, or absolute
    is_named: bool  # one file by its name, or the files that a dataset declares
    repository: hub.Repository | None = None  # set when the files come from the Hub itself
    mirror: Path | None = None
    hub_bytes: int = 0

    def n_bytes(self) -> int:
        """Known without a download."""
        if self.repository:
            return self.hub_bytes
        folder = self.folder()
        return sum((folder / name).stat().st_size for name in self.names)

    def folder(self) -> Path:
        """What `names` are relative to. For the Hub, this downloads them."""
        return self.repository.download(self.names) if self.repository else self.mirror or Path()


@dataclass(frozen=True)
class Subset:
    config: str | None = None
    split: str | None = None

    def __bool__(self) -> bool:
        return self.config is not None or self.split is not None


class Finder:
    def __init__(
        self, mirror: str | Path | None, own_folders: Iterable[Path] = (), option: str = "--out"
    ) -> None:
        """`option` sets the first of `own_folders`."""
        self._option = option
        self._mirror = Path(mirror).expanduser().resolve() if mirror else None
        self._own_folders = list(own_folders)
        self._pinned: dict[tuple[str, str | None], hub.Repository] = {}

    def match(self, pattern: str, base: Path, subset: Subset) -> Match:
        if "://" not in pattern:
            return Match(None, *self._on_disk(pattern, base, subset, is_dataset=False))
        parts = _HUB_PATH.fullmatch(pattern)
        if not parts:
            raise CurateError(
                f'"{pattern}" is neither a local path nor hf://datasets/OWNER/NAME/PATH. Write it '
                "in that form, or download the file."
            )
        name, revision, inner = parts.groups()
        origin = f"hf://datasets/{name}"
        if inner and subset:
            raise CurateError(f"`config` and `split` need the whole dataset. Write {origin}.")
        if self._mirror:
            if not self._mirror.is_dir():
                raise CurateError(f"there is no folder {self._mirror}. Correct --mirror.")
            folder = self._mirror / name
            paths, is_named = self._on_disk(inner or ".", folder, subset, is_dataset=not inner)
            names = [Path(os.path.relpath(path, folder)).as_posix() for path in paths]
            return Match(origin, names, is_named, mirror=folder)
        if (name, revision) not in self._pinned:
            self._pinned[name, revision] = hub.pin("dataset", name, revision)
        repository = self._pinned[name, revision]
        sizes = repository.file_sizes()
        names = _in_repository(inner, repository, sizes, subset)
        is_named = not inner or names == [inner]
        return Match(origin, names, is_named, repository, hub_bytes=sum(sizes[n] for n in names))

    def match_table(self, pattern: str, base: Path, subset: Subset) -> Match:
        """An export gives all of its splits, or an anti-join would let held-out rows through."""
        match = self.match(pattern, base, subset)
        if match.origin or subset.split or not is_export(base / Path(pattern).expanduser()):
            return match
        return replace(match, names=sorted(files_under(str(Path(match.names[0]).parent))))

    def _on_disk(
        self, pattern: str, base: Path, subset: Subset, *, is_dataset: bool
    ) -> tuple[list[str], bool]:
        wanted = base / Path(pattern).expanduser()
        is_named = wanted.is_file()
        if subset and not wanted.is_dir():
            raise CurateError(f'`config` and `split` need a dataset\'s folder, not "{pattern}".')
        if is_named:
            found = [str(wanted)]
        elif not wanted.is_dir():
            found = _outside_exports(_glob(str(Path(pattern).expanduser()), base), wanted)
        elif is_dataset or subset or is_export(wanted) or (wanted / "dataset_dict.json").exists():
            found, is_named = _in_dataset(wanted, subset), True
        else:
            found = list(files_under(str(wanted)))
        # A wide glob must not feed a build its own output.
        own = self._own_folders
        is_own = cache(lambda folder: any(map(Path(folder).resolve().is_relative_to, own)))
        names = [name for name in found if not is_own(os.path.split(name)[0])]
        if found and not names:
            raise CurateError(
                f'"{pattern}" lies in the output folder, whose files are replaced. Choose another '
                f"{self._option}."
            )
        if not is_named:
            names = [name for name in names if not is_bookkeeping(name)]
            matched = set(names)
            names = [name for name in names if not _is_unasked_trace(name, wanted, matched)]
        beside = [] if found else glob.glob(str(Path(pattern).parent / "*"), root_dir=base)
        return _data_files(names, pattern, str(base), beside), is_named


def _glob(pattern: str, base: Path) -> list[str]:
    paths = (base / name for name in glob.glob(pattern, root_dir=base, recursive=True))
    return [str(path) for path in paths if path.is_file()]


def _outside_exports(names: list[str], pattern: Path) -> list[str]:
    """Without the files of earlier exports, unless the pattern lies in one."""

    @cache
    def is_skipped(folder: str) -> bool:
        around = (Path(folder), Path(folder).parent)
        return any(is_output(export) and not pattern.is_relative_to(export) for export in around)

    return [name for name in names if not is_skipped(os.path.split(name)[0])]


def _is_unasked_trace(name: str, pattern: Path, matched: set[str]) -> bool:
    """Traces repeat their logs, and the other files of their folder repeat its data.jsonl."""
    if not is_of_traces(name) or (path := Path(name)).name == pattern.name:
        return False
    if path.name != TRACE_DATA and name.removesuffix(path.name) + TRACE_DATA in matched:
        return True
    if is_skipped := not pattern.is_relative_to(path.parent):
        _log.warning(f"{path} is skipped, since `curate traces` wrote it. Name it to read it.")
    return is_skipped


def _in_dataset(folder: Path, subset: Subset) -> list[str]:
    if is_export(folder):
        refuse_newer_json(folder / "manifest.json", EXPORT_VERSION)
    paths = [path for path in files_under(str(folder)) if suffix_of(path)]
    names = sorted(Path(p).relative_to(folder).as_posix() for p in paths if not is_bookkeeping(p))
    if (saved := folder / "dataset_dict.json").exists():
        listed = json.loads(saved.read_bytes())["splits"]
        by_split = {split: [n for n in names if n.startswith(f"{split}/")] for split in listed}
        chosen = splits.choose_split(by_split, subset.split)
    else:
        chosen = splits.files_of(names, _card_in(folder), subset.config, subset.split)
    return [str(folder / name) for name in chosen]


def _in_repository(
    pattern: str | None, repository: hub.Repository, files: Iterable[str], subset: Subset
) -> list[str]:
    every = [name for name in files if name == pattern or _is_listed(name)]
    if pattern:
        matches, folder = splits.matcher(pattern), pattern.rstrip("/") + "/"
        names = [name for name in every if matches(name) or name.startswith(folder)]
    else:
        card = _card_in(repository.download(["README.md"])) if "README.md" in every else ""
        names = splits.files_of(list(filter(suffix_of, every)), card, subset.config, subset.split)
    return _data_files(names, pattern or "**", repository.name, every)


def _is_listed(name: str) -> bool:
    last = name.rpartition("/")[2]
    return (
        not name.startswith(".")
        and last not in ("state.json", "config.json")
        and not (is_bookkeeping(last))
    )


def _card_in(folder: Path) -> str:
    card = folder / "README.md"
    return card.read_text("utf-8-sig", errors="replace") if card.is_file() else ""


def _data_files(names: list[str], pattern: str, where: str, others: Iterable[str]) -> list[str]:
    if files := sorted(filter(suffix_of, names)):
        if skipped := [name for name in names if name.lower().endswith(_OTHER_DATA)]:
            _log.warning(
                f'"{pattern}" also matches files that are not read: {len(skipped):,}, such as '
                f"{min(skipped)}. {_UNREAD}"
            )
        return files
    if names:
        raise CurateError(f'"{min(names)}" is in no known format: {_UNREAD}')
    near = closest(pattern, others)
    fix = f'Did you mean "{near}"?' if near else "Check the path; it is relative to that place."
    raise CurateError(f'no file matches "{pattern}" in {where}. {fix}')
