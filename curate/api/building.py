"""Build a mix, or see what a build would do."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from curate import pipeline
from curate.api.judging import JudgeReference, judge_override
from curate.errors import CurateError
from curate.judges.find import find_judge, judge_at_hand
from curate.judges.judge import Judge
from curate.measure.candidates import load_counter, measure
from curate.output.folder import OutputFolder
from curate.output.manifest import Manifest
from curate.plan import Plan
from curate.planner import find_inputs, find_named_tokenizer, make_plan
from curate.publishing.release import Push
from curate.recipe.draft import Draft
from curate.recipe.model import Recipe
from curate.runtime.cluster import Cluster, RayWorkers, check_address
from curate.runtime.keys import digest
from curate.runtime.progress import Progress, silent
from curate.runtime.resources import Resources, tokenizer_size
from curate.runtime.session import BatchSizes, Session, open_session
from curate.runtime.startup import load_modules
from curate.runtime.workers import Workers
from curate.runtime.workspace import Workspace
from curate.scan.tasks import scan_task
from curate.screening.screener import Screener
from curate.screening.store import VerdictStore
from curate.selection.forecast import Forecast
from curate.snapshot.reader import is_whole
from curate.sources.finding.patterns import Finder

BATCH_SIZES = BatchSizes()


@dataclass(frozen=True)
class Build:
    out: Path
    manifest: Manifest
    was_up_to_date: bool
    push: Push | None = None


def build(
    mix: str | Path,
    *,
    out: str | Path | None = None,
    work: str | Path = ".curate",
    mirror: str | Path | None = None,
    scale: float = 1.0,
    tokenizer: str | Path | None = None,
    chat_template: str | Path | None = None,
    judge: JudgeReference = None,
    verdicts: str | Path | None = None,
    allow_short: bool = False,
    push: str | None = None,
    public: bool = False,
    workers: int | None = None,
    memory: str | int | None = None,
    ray: str | None = None,
    progress: Progress = silent,
) -> Build:
    """Build a preset or a recipe file. The keywords are the options of `curate build`."""
    resources = Resources(workers, memory)
    draft = _draft(mix, scale, ray, tokenizer, chat_template, judge)
    workspace = Workspace(Path(work))
    output = OutputFolder(Path(out or Path("out", draft.name)), workspace.root)
    output.check_replaceable()
    if push is not None:
        from curate.publishing.destination import Destination  # slow to import

        Destination(push, public=public).check()
    elif public:
        raise CurateError("--public needs --push OWNER/NAME.")
    finder = Finder(mirror, own_folders=[output.path, workspace.cache])

    def judge_of(recipe: Recipe, folder: Path) -> Judge | None:
        return find_judge(recipe.judge, recipe.judge_options, folder, workers)

    with _planned(draft, finder, scale, judge_of, workspace, resources, ray) as (plan, start):
        output.recover()
        store = VerdictStore(verdicts)
        identity = plan.judge.identity(workspace.file_digest) if plan.judge else None
        inputs_key, last = digest(plan.key(), identity, store.path), workspace.state()
        is_current = last.inputs_key == inputs_key and is_whole(workspace)
        manifest = output.intact_export(last.build_id, workers) if is_current else None
        if manifest and _is_final(manifest, allow_short):
            built = Build(output.path, manifest, was_up_to_date=True)
        else:
            with start(progress) as session:
                screener = None
                if plan.judge:
                    screener = Screener(session, plan.recipe, plan.judge, identity, store)
                manifest = pipeline.run(session, plan, screener, output, allow_short=allow_short)
            workspace.record_export(inputs_key, manifest.build_id)
            built = Build(output.path, manifest, was_up_to_date=False)
    # Only now, so that the judge does not hold a GPU during the upload.
    return built if push is None else _pushed(built, push, public, progress)


def forecast(
    mix: str | Path,
    *,
    work: str | Path = ".curate",
    mirror: str | Path | None = None,
    scale: float = 1.0,
    tokenizer: str | Path | None = None,
    chat_template: str | Path | None = None,
    judge: JudgeReference = None,
    verdicts: str | Path | None = None,
    workers: int | None = None,
    memory: str | int | None = None,
    ray: str | None = None,
    progress: Progress = silent,
) -> Forecast:
    """What `build` would select and leave to the judge, as `curate plan` shows it."""
    resources = Resources(workers, memory)
    draft = _draft(mix, scale, ray, tokenizer, chat_template, judge)
    workspace = Workspace(Path(work))
    finder = Finder(mirror, own_folders=[workspace.cache], option="--work")

    def judge_of(recipe: Recipe, folder: Path) -> Judge | None:
        return judge_at_hand(recipe.judge, recipe.judge_options, folder)

    with (
        _planned(draft, finder, scale, judge_of, workspace, resources, ray) as (plan, start),
        start(progress) as session,
    ):
        return pipeline.dry_run(session, plan, VerdictStore(verdicts))


@contextmanager
def _planned(
    draft: Draft,
    finder: Finder,
    scale: float,
    judge_of: Callable[[Recipe, Path], Judge | None],
    workspace: Workspace,
    resources: Resources,
    ray: str | None,
) -> Iterator[tuple[Plan, Callable[[Progress], AbstractContextManager[Session]]]]:
    """Holds the workspace, and gives the plan and the way to start its session."""
    last, inputs = workspace.state(), find_inputs(draft, finder)
    # Planning takes one core. Unless an export may be up to date, workers start up on the others.
    starts_early = not (ray or last.inputs_key or draft.has_mistakes)
    n_bytes = sum(match.n_bytes() for found in inputs["sources"].values() for match in found)
    with Workers(resources.likely_workers(n_bytes) if starts_early else 1) as local:
        local.prepare(load_modules, [scan_task.__module__, measure.__module__])
        if tokenizer := find_named_tokenizer(draft):
            local.prepare(load_counter, tokenizer)
        plan = make_plan(draft, inputs, tokenizer, scale, last.template_date, judge_of)
        with closing(plan.judge) if plan.judge else nullcontext(), workspace.locked():
            yield plan, partial(_session, workspace, plan, resources, local, ray)


def _session(
    workspace: Workspace,
    plan: Plan,
    resources: Resources,
    workers: Workers,
    ray: str | None,
    progress: Progress,
) -> AbstractContextManager[Session]:
    has_sandbox = bool(plan.steps or plan.recipe.configs) or any(
        source.steps for source in plan.sources
    )
    allotment = resources.allot(
        plan.n_bytes,
        tokenizer_bytes=tokenizer_size(plan.tokenizer.folder),
        n_databases=1 + has_sandbox,
    )
    if ray:
        samples = [file.path for source in plan.sources for file in source.files[:1]]
        samples.append(plan.tokenizer.folder / "tokenizer.json")
        cluster = Cluster(ray, (scan_task, measure), samples)
        workers = RayWorkers(cluster, allotment, workspace.scratch)
    workers.resize(allotment.n_workers)
    workers.prepare(load_counter, plan.tokenizer)
    return open_session(workspace, allotment, progress, BATCH_SIZES, workers)


def _pushed(built: Build, repo: str, public: bool, progress: Progress) -> Build:
    from curate.api.pushing import push

    try:
        return replace(built, push=push(built.out, repo, public, progress=progress))
    except CurateError as error:
        raise CurateError(f"{error} The build is complete in {built.out}.") from error


def _draft(
    mix: str | Path,
    scale: float,
    ray: str | None,
    tokenizer: str | Path | None,
    chat_template: str | Path | None,
    judge: JudgeReference,
) -> Draft:
    if not 0 < scale < math.inf:
        raise CurateError(f"--scale must be a number above 0, not {scale}.")
    if ray is not None:
        check_address(ray)
    options = {"tokenizer": tokenizer, "chat_template": chat_template}
    overrides = {key: str(value) for key, value in options.items() if value is not None}
    return Draft(mix, overrides | judge_override(judge))


def _is_final(manifest: Manifest, allow_short: bool) -> bool:
    is_short = any(source.is_short for source in manifest.sources)
    must_ask_again = any(screen.total.n_chunks_unanswered for screen in manifest.screens)
    must_ask_again |= any("unredacted" in source.outcomes for source in manifest.sources)
    return not must_ask_again and (allow_short or not is_short)
