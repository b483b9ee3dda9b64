"""The Python API, which the commands are thin wrappers of."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from curate import pipeline
from curate.errors import CurateError
from curate.explore import run_query
from curate.export.folder import OutputFolder
from curate.export.manifest import Manifest
from curate.plan import make_plan
from curate.recipe.draft import Draft
from curate.runtime.progress import Progress, silent
from curate.runtime.session import BatchSizes, Session
from curate.runtime.workers import Workers, workers_for
from curate.runtime.workspace import Workspace
from curate.sources.patterns import Finder

if TYPE_CHECKING:
    import polars as pl

BATCH_SIZES = BatchSizes()


@dataclass(frozen=True)
class Build:
    out: Path
    manifest: Manifest
    was_up_to_date: bool


def build(
    mix: str | Path,
    *,
    out: str | Path | None = None,
    work: str | Path = ".curate",
    mirror: str | Path | None = None,
    scale: float = 1.0,
    tokenizer: str | Path | None = None,
    chat_template: str | Path | None = None,
    judge: str | None = None,
    allow_short: bool = False,
    workers: int | None = None,
    progress: Progress = silent,
) -> Build:
    """Build a preset or a recipe file. The keywords are the options of `curate build`."""
    if not 0 < scale < math.inf:
        raise CurateError(f"--scale must be a number above 0, not {scale}.")
    if workers is not None and workers < 1:
        raise CurateError(f"--workers must be at least 1, not {workers}.")
    options = {"tokenizer": tokenizer, "chat_template": chat_template, "judge": judge}
    draft = Draft(mix, {key: str(value) for key, value in options.items() if value is not None})
    workspace = Workspace(Path(work))
    output = OutputFolder(Path(out or Path("out", draft.name)), workspace.root)
    output.check_replaceable()
    mirror_folder = Path(mirror).expanduser().resolve() if mirror else None
    finder = Finder(mirror_folder, own_folders=[output.path, workspace.cache])
    plan = make_plan(draft, finder, scale, today=workspace.state().template_date)

    with workspace.locked():
        output.recover()
        inputs_key, last = plan.key(), workspace.state()
        if last.inputs_key == inputs_key and workspace.is_whole():
            manifest = output.intact_export(last.build_id)
            if manifest and (allow_short or not any(s.is_short for s in manifest.sources)):
                return Build(output.path, manifest, was_up_to_date=True)
        count = workers or workers_for(sum(file.n_bytes for file in plan.files))
        with Workers(count) as pool, workspace.database(threads=count) as database:
            session = Session(workspace, database, pool, progress, BATCH_SIZES)
            manifest = pipeline.run(session, plan, output, allow_short=allow_short)
        workspace.record_export(inputs_key, manifest.build_id)
    return Build(output.path, manifest, was_up_to_date=False)


def query(sql: str, *, work: str | Path = ".curate") -> "pl.DataFrame":
    """Run a query over a workspace's tables, as `curate sql` does."""
    with run_query(sql, Workspace(Path(work))) as result:
        frame: pl.DataFrame = result.pl()
    return frame
