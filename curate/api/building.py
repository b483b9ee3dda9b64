"""Build a mix, or see what a build would do."""

import math
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from curate import pipeline
from curate.api.judging import JudgeReference, judge_override
from curate.errors import CurateError
from curate.judges.find import find_judge, judge_at_hand
from curate.measure.candidates import measure
from curate.output.folder import OutputFolder
from curate.output.manifest import Manifest
from curate.plan import Plan
from curate.planner import make_plan
from curate.publishing.release import Push
from curate.recipe.draft import Draft
from curate.runtime.cluster import Cluster, check_address
from curate.runtime.keys import digest
from curate.runtime.progress import Progress, silent
from curate.runtime.resources import Resources, tokenizer_size
from curate.runtime.session import BatchSizes, Session, open_session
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
    plan = make_plan(
        draft,
        finder,
        scale,
        workspace.state().template_date,
        lambda recipe, folder: find_judge(recipe.judge, recipe.judge_options, folder, workers),
    )

    with closing(plan.judge) if plan.judge else nullcontext(), workspace.locked():
        output.recover()
        store = VerdictStore(verdicts)
        identity = plan.judge.identity(workspace.file_digest) if plan.judge else None
        inputs_key, last = digest(plan.key(), identity, store.path), workspace.state()
        is_current = last.inputs_key == inputs_key and is_whole(workspace)
        manifest = output.intact_export(last.build_id, workers) if is_current else None
        if manifest and _is_final(manifest, allow_short):
            built = Build(output.path, manifest, was_up_to_date=True)
        else:
            with _session(workspace, plan, resources, ray, progress) as session:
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
    plan = make_plan(
        draft,
        Finder(mirror, own_folders=[workspace.cache], option="--work"),
        scale,
        workspace.state().template_date,
        lambda recipe, folder: judge_at_hand(recipe.judge, recipe.judge_options, folder),
    )
    with (
        closing(plan.judge) if plan.judge else nullcontext(),
        workspace.locked(),
        _session(workspace, plan, resources, ray, progress) as session,
    ):
        return pipeline.dry_run(session, plan, VerdictStore(verdicts))


def _session(
    workspace: Workspace, plan: Plan, resources: Resources, ray: str | None, progress: Progress
) -> AbstractContextManager[Session]:
    has_sandbox = bool(plan.steps or plan.recipe.configs) or any(
        source.steps for source in plan.sources
    )
    allotment = resources.allot(
        plan.n_bytes,
        tokenizer_bytes=tokenizer_size(plan.tokenizer.folder),
        n_databases=1 + has_sandbox,
    )
    samples = [file.path for source in plan.sources for file in source.files[:1]]
    samples.append(plan.tokenizer.folder / "tokenizer.json")
    cluster = Cluster(ray, (scan_task, measure), samples) if ray else None
    return open_session(workspace, allotment, progress, BATCH_SIZES, cluster)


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
