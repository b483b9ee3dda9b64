"""Look at files before there is a recipe."""

from pathlib import Path

from curate import DEFAULT_TOKENIZER
from curate.errors import CurateError
from curate.inspection.starter import check_is_new, write_recipe
from curate.inspection.survey import Inspection, survey
from curate.runtime.progress import Progress, silent
from curate.sources.finding.files import source_files
from curate.sources.finding.patterns import Finder, Subset
from curate.sources.reader import SourceFile
from curate.sources.reading import Reading


def inspect(
    path: str | Path,
    *,
    config: str | None = None,
    split: str | None = None,
    mirror: str | Path | None = None,
    row: int | None = None,
    progress: Progress = silent,
) -> Inspection:
    """What a file, folder, glob or Hub dataset holds, as `curate inspect` shows it."""
    with survey(_files_at(path, Subset(config, split), mirror), progress) as scanned:
        return scanned.inspection(str(path), row)


def init(
    *paths: str | Path,
    out: str | Path = "mix.yaml",
    tokenizer: str | Path = DEFAULT_TOKENIZER,
    config: str | None = None,
    split: str | None = None,
    mirror: str | Path | None = None,
    progress: Progress = silent,
) -> list[Path]:
    """Write a recipe with a source for each path. Returns it, and any tool files beside it."""
    if not paths:
        raise CurateError("Name at least one file or folder.")
    check_is_new(Path(out))
    subset = Subset(config, split)
    files = {str(path): _files_at(path, subset, mirror) for path in paths}
    return write_recipe(files, subset, Path(out), str(tokenizer), progress)


def _files_at(path: str | Path, subset: Subset, mirror: str | Path | None) -> list[SourceFile]:
    match = Finder(mirror).match(str(path), Path.cwd(), subset)
    return source_files(Reading(), [match], Path.cwd())
