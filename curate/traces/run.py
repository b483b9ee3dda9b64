"""The Python API of `curate traces`."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from curate import DEFAULT_SIMILARITY
from curate.dedup.semantic import check_installed
from curate.errors import CurateError
from curate.publishing.release import Push
from curate.recipe.steps import Dedup
from curate.redaction.ollama import find_ollama
from curate.redaction.policy import Level, Policy
from curate.runtime.progress import Progress, silent
from curate.runtime.resources import Resources
from curate.runtime.session import BatchSizes, open_session
from curate.runtime.workspace import Workspace
from curate.sources.finding.files import source_files
from curate.sources.finding.patterns import Finder, Subset
from curate.sources.reading import Reading, Steps
from curate.traces import pipeline, scenarios, synthetic
from curate.traces.card import Report, Settings
from curate.traces.destination import filling

_MOCK_SESSIONS = 50
# Redaction takes several times as long as reading, so workers repay their start sooner.
_SIZES = BatchSizes(scan_bytes=8 << 20, measure_bytes=4 << 20)


@dataclass(frozen=True)
class Traces:
    output_dir: Path
    files: list[str]
    report: Report | None  # None if only scenarios were generated
    n_scenarios: int
    push: Push | None

    @property
    def url(self) -> str | None:
        return self.push.url if self.push else None


def build_traces(
    *,
    input_dir: str | Path | None = None,
    input_file: str | Path | None = None,
    session_id: str | None = None,
    output_dir: str | Path = "curated-dataset",
    min_quality: float = 0.85,
    anonymize_level: Level = "strict",
    remove_words: Sequence[str] = (),
    keep_words: Sequence[str] = (),
    llm_redact: bool = True,
    ollama_url: str | None = None,
    llm_model: str | None = None,
    max_similarity: float = DEFAULT_SIMILARITY,
    semantic_dedup: bool = False,
    export_scenarios: bool = False,
    generate_scenarios: int = 0,
    generate_mock: bool = False,
    push_to_hub: bool = False,
    repo_id: str | None = None,
    public: bool = False,
    work: str | Path = ".curate",
    workers: int | None = None,
    memory: str | int | None = None,
    progress: Progress = silent,
) -> Traces:
    """Turn agent logs into training files. The keywords are the options of `curate traces`."""
    _check_numbers(min_quality, max_similarity, generate_scenarios)
    resources = Resources(workers, memory)
    policy = Policy.of(anonymize_level, remove_words, keep_words)
    paths = _inputs(input_dir, input_file, session_id, generate_mock)
    has_logs = bool(paths) or generate_mock
    if not has_logs and (push_to_hub or not generate_scenarios):
        raise CurateError(
            "Name the logs: --input-dir ~/.hermes, --input-file FILE or --generate-mock."
        )
    if semantic_dedup:
        check_installed()
    destination = push = None
    if push_to_hub:
        if not repo_id:
            raise CurateError("--push-to-hub needs --repo-id OWNER/NAME.")
        from curate.publishing.destination import Destination  # slow to import

        destination = Destination(repo_id, public=public)
        destination.check()

    out, workspace = Path(output_dir).expanduser().resolve(), Workspace(Path(work))
    report = None
    found: list[scenarios.Scenario] = []
    with ExitStack() as stack:
        if generate_mock:
            paths = [Path(stack.enter_context(tempfile.TemporaryDirectory()), "mock.jsonl")]
            synthetic.write_logs(paths[0], _MOCK_SESSIONS, multi_turn=True)
        finder = Finder(None, own_folders=[out, workspace.cache], option="--output-dir")
        matches = [finder.match(str(path), Path.cwd(), Subset()) for path in paths]
        folder = stack.enter_context(filling(out))
        if matches:
            ollama = find_ollama(ollama_url, llm_model) if llm_redact else None
            steps = Steps(policy, ollama, score=True, finds_ids=True, only_session=session_id or "")
            files = source_files(Reading(steps=steps), matches, None)
            dedup = Dedup(max_similarity=max_similarity, semantic=semantic_dedup)
            model = ollama.model if ollama else None
            settings = Settings(
                anonymize_level, model, min_quality, dedup, export_scenarios, generate_mock
            )
            allotment = resources.allot(sum(file.n_bytes for file in files))
            with (
                workspace.locked(),
                open_session(workspace, allotment, progress, _SIZES) as session,
            ):
                report, found = pipeline.run(session, files, settings, folder)
        if export_scenarios or generate_scenarios:
            found += synthetic.scenarios(generate_scenarios)
            scenarios.write_scenarios(found, folder)
        names = sorted(path.name for path in folder.iterdir())

    if destination:
        from curate.traces.pushing import push_traces

        push = push_traces(out, names, destination, progress)
    return Traces(out, names, report, len(found), push)


def _check_numbers(min_quality: float, max_similarity: float, n_scenarios: int) -> None:
    if not 0 <= min_quality <= 1:
        raise CurateError(f"--min-quality must be from 0 to 1, not {min_quality}.")
    if not 0 < max_similarity <= 1:
        raise CurateError(f"--max-similarity must be above 0 and at most 1, not {max_similarity}.")
    if not 0 <= n_scenarios <= (most := synthetic.MAX_SCENARIOS):
        raise CurateError(f"--generate-scenarios must be from 0 to {most:,}, not {n_scenarios}.")


def _inputs(
    folder: str | Path | None, file: str | Path | None, session_id: str | None, is_mock: bool
) -> list[Path]:
    paths = [Path(path) for path in (folder, file) if path]
    if is_mock and paths:
        raise CurateError(
            "--generate-mock makes its own logs. Leave out --input-dir and --input-file."
        )
    if session_id and not (paths or is_mock):
        return [Path(os.environ.get("HERMES_HOME") or "~/.hermes")]
    return paths
