"""Check an export against its manifest."""

from pathlib import Path

from curate.output.reading import Export
from curate.runtime.progress import Progress, silent
from curate.runtime.resources import Resources, tokenizer_size
from curate.runtime.workers import Workers
from curate.verification.result import Verification
from curate.verification.verifier import Verifier

# In bytes of a build's input. `tokenizers` is slow, so a small mix already repays a worker.
_WORK_PER_TOKEN = 16


def verify(
    folder: str | Path,
    *,
    tokenizer: str | Path | None = None,
    workers: int | None = None,
    memory: str | int | None = None,
    progress: Progress = silent,
) -> Verification:
    """A faulty export raises nothing: see `passed`. The keywords are those of `curate verify`."""
    resources = Resources(workers, memory)
    export = Export.at(folder, workers)
    files = export.tokenizer(tokenizer)
    allotment = resources.allot(
        export.manifest.n_tokens * _WORK_PER_TOKEN, tokenizer_bytes=tokenizer_size(files.folder)
    )
    with export.undisturbed(export.manifest.file_hashes()), Workers(allotment.n_workers) as pool:
        return Verifier(export, pool, progress).run(files, allotment)
