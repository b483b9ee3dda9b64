"""Bring more text into a workspace."""

from pathlib import Path

from curate.errors import CurateError
from curate.exploration.loading import Loaded, load_sources
from curate.runtime.database import literal
from curate.runtime.progress import Progress, silent
from curate.runtime.resources import USUAL_TOKENIZER_BYTES, Resources
from curate.runtime.session import BatchSizes, open_session
from curate.runtime.workspace import Workspace
from curate.snapshot.reader import Snapshot


def load(
    *sources: str,
    sample: int | None = None,
    work: str | Path = ".curate",
    workers: int | None = None,
    memory: str | int | None = None,
    progress: Progress = silent,
) -> list[Loaded]:
    """Put the text and token counts of these sources, or of all, into the view `loaded`."""
    resources = Resources(workers, memory)
    if not all(isinstance(source, str) for source in sources):
        raise CurateError('Name each source as an argument of its own, as in load("a", "b").')
    if sample is not None and not 0 < sample < 2**63:
        raise CurateError(f"--sample must be at least 1, not {sample}.")
    workspace = Workspace(Path(work))
    with Snapshot(workspace) as snapshot:
        snapshot.check_has_origins()
        [(n_bytes,)] = snapshot.database.run("load_size", sample=sample).fetchall()
    allotment = resources.allot(n_bytes, tokenizer_bytes=USUAL_TOKENIZER_BYTES)
    with (
        workspace.locked(),
        open_session(workspace, allotment, progress, BatchSizes()) as session,
    ):
        attach = f"attach {literal(workspace.snapshot)} as curate (read_only)"
        session.database.connection.execute(attach)
        return load_sources(session, list(sources), sample)
