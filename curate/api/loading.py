"""Bring more text into a workspace."""

from pathlib import Path

from curate.errors import CurateError
from curate.exploration.loading import Loaded, load_sources
from curate.runtime.database import literal
from curate.runtime.progress import Progress, silent
from curate.runtime.session import BatchSizes, open_session
from curate.runtime.workspace import Workspace
from curate.snapshot.reader import Snapshot


def load(
    *sources: str,
    sample: int | None = None,
    work: str | Path = ".curate",
    workers: int | None = None,
    progress: Progress = silent,
) -> list[Loaded]:
    """Put the text and token counts of these sources, or of all, into the view `loaded`."""
    for option, value in (("--sample", sample), ("--workers", workers)):
        if value is not None and not 0 < value < 2**63:
            raise CurateError(f"{option} must be at least 1, not {value}.")
    workspace = Workspace(Path(work))
    with Snapshot(workspace) as snapshot:
        snapshot.check_has_origins()
        [(n_bytes,)] = snapshot.database.run("load_size", sample=sample).fetchall()
    with (
        workspace.locked(),
        open_session(workspace, n_bytes, workers, progress, BatchSizes()) as session,
    ):
        attach = f"attach {literal(workspace.snapshot)} as curate (read_only)"
        session.database.connection.execute(attach)
        return load_sources(session, list(sources), sample)
