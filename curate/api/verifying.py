"""Check an export against its manifest."""

from pathlib import Path

from curate.errors import CurateError
from curate.output.reading import Export
from curate.runtime.progress import Progress, silent
from curate.runtime.workers import Workers, workers_for
from curate.verification.result import Verification
from curate.verification.verifier import Verifier

# In bytes of a build's input. `tokenizers` is slow, so a small mix already repays a worker.
_WORK_PER_TOKEN = 16


def verify(
    folder: str | Path,
    *,
    tokenizer: str | Path | None = None,
    workers: int | None = None,
    progress: Progress = silent,
) -> Verification:
    """A faulty export raises nothing: see `passed`. The keywords are those of `curate verify`."""
    if workers is not None and workers < 1:
        raise CurateError(f"--workers must be at least 1, not {workers}.")
    export = Export.at(folder)
    files = export.tokenizer(tokenizer)
    with Workers(workers or workers_for(export.manifest.n_tokens * _WORK_PER_TOKEN)) as pool:
        return Verifier(export, pool, progress).run(files)
