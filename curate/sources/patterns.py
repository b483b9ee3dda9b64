"""From a source's `path` to the files that it names, on disk or on the Hub."""

import glob
import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from curate.errors import CurateError, closest
from curate.runtime import hub
from curate.sources.containers import DATA_SUFFIXES

_HUB_PATH = re.compile(r"hf://datasets/([\w.-]+/[\w.-]+)(?:@(refs/\w+/\w+|[^/]+))?(?:/(.*))?")
_OTHER_DATA = (".json", ".json.gz", ".csv", ".tsv", ".arrow", ".bz2", ".xz", ".zip")
_FORMATS = (
    "curate reads .jsonl, .jsonl.gz, .jsonl.zst and .parquet files. Rename one that holds JSON "
    "lines, and convert others."
)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Match:
    """The files that one path names."""

    origin: str | None  # `hf://datasets/OWNER/NAME`, or None for local files
    names: list[str]  # inside that repository, or absolute
    repository: hub.Repository | None = None  # set when the files come from the Hub itself
    mirror: Path | None = None

    def folder(self) -> Path:
        """What `names` are relative to. For the Hub, this downloads them."""
        return self.repository.download(self.names) if self.repository else self.mirror or Path()


class Finder:
    def __init__(self, mirror: Path | None, own_folders: Iterable[Path]) -> None:
        self._mirror = mirror
        self._own_folders = list(own_folders)
        self._pinned: dict[tuple[str, str | None], hub.Repository] = {}

    def match(self, pattern: str, base: Path) -> Match:
        if "://" not in pattern:
            return Match(None, [str(base / name) for name in self._on_disk(pattern, base)])
        parts = _HUB_PATH.fullmatch(pattern)
        if not parts:
            raise CurateError(
                f'"{pattern}" is neither a local path nor hf://datasets/OWNER/NAME/PATH. Write it '
                "in that form, or download the file."
            )
        name, revision, inner = parts[1], parts[2], parts[3] or "**"
        origin = f"hf://datasets/{name}"
        if self._mirror:
            folder = self._mirror / name
            return Match(origin, self._on_disk(inner, folder), mirror=folder)
        if (name, revision) not in self._pinned:
            self._pinned[name, revision] = hub.pin("dataset", name, revision)
        repository = self._pinned[name, revision]
        return Match(origin, _in_repository(inner, repository), repository)

    def _on_disk(self, pattern: str, base: Path) -> list[str]:
        wanted = Path(pattern).expanduser()
        if (base / wanted).is_dir():
            found = _glob(f"{glob.escape(str(wanted))}/**", base)
        elif (base / wanted).is_file():
            found = [str(wanted)]
        else:
            found = _glob(str(wanted), base)
        # A wide glob must not feed a build its own output.
        names = [
            name
            for name in found
            if not any((base / name).resolve().is_relative_to(own) for own in self._own_folders)
        ]
        if found and not names:
            raise CurateError(
                f'"{pattern}" lies in the output folder, which a build replaces. Choose another '
                "--out."
            )
        named = (base / wanted).resolve()
        exports = {folder for name in names for folder in _export_around(base / name)}
        unnamed = [folder for folder in exports if not named.is_relative_to(folder)]
        names = [name for name in names if (base / name).resolve().parent.parent not in unnamed]
        beside = () if found else _glob(str(wanted.parent / "*"), base)
        return _data_files(names, pattern, str(base), beside)


def _export_around(path: Path) -> list[Path]:
    """The folder of the earlier export that this file is a shard of, if it is one."""
    folder = path.resolve().parent.parent
    is_export = path.match("train-*-of-*.parquet") and all(
        (folder / name).is_file() for name in ("manifest.json", "chat_template.jinja")
    )
    return [folder] if is_export else []


def _glob(pattern: str, base: Path) -> list[str]:
    found = glob.glob(pattern, root_dir=base, recursive=True)
    return [name for name in found if (base / name).is_file()]


def _in_repository(pattern: str, repository: hub.Repository) -> list[str]:
    from fsspec.utils import glob_translate

    every = list(repository.file_sizes())
    matches = re.compile(glob_translate(pattern)).match
    folder = pattern.rstrip("/") + "/"
    names = [name for name in every if matches(name) or name.startswith(folder)]
    return _data_files(names, pattern, repository.name, every)


def _data_files(names: list[str], pattern: str, where: str, others: Iterable[str]) -> list[str]:
    if files := sorted(name for name in names if name.lower().endswith(DATA_SUFFIXES)):
        if skipped := [name for name in names if name.lower().endswith(_OTHER_DATA)]:
            _log.warning(
                f'"{pattern}" also matches files that are not read: {len(skipped):,}, such as '
                f"{min(skipped)}. {_FORMATS}"
            )
        return files
    if names:
        raise CurateError(f'"{min(names)}" is in no known format: {_FORMATS}')
    near = closest(pattern, others)
    fix = f'Did you mean "{near}"?' if near else "Check the path; it is relative to that place."
    raise CurateError(f'no file matches "{pattern}" in {where}. {fix}')
