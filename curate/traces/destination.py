"""Where `curate traces` writes. The folder may hold the user's own files too."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from curate.output_names import SCENARIO_FILES, TRACE_FILES
from curate.runtime.faults import check_writable, explaining_faults
from curate.runtime.staging import Staging


@contextmanager
def filling(out: Path) -> Iterator[Path]:
    """A folder whose files are in `out` once the block has ended well."""
    check_writable(out, "--output-dir")
    is_ours = _can_swap(out)
    staging = Staging(out if is_ours else out / "output", "traces")
    refusal = f"Another run is writing {out}. Wait for it, or choose another --output-dir."
    with staging.alone(refusal), staging.folder() as new, explaining_faults(new.parent):
        yield new
        if is_ours and _can_swap(out):
            for name in TRACE_FILES:  # a run that makes only scenarios leaves them
                if (out / name).exists() and not (new / name).exists():
                    shutil.copy2(out / name, new / name)
            staging.swap()
            return
        for name in SCENARIO_FILES:  # they would still hold what this run was told to remove
            if not (new / name).exists():
                (out / name).unlink(missing_ok=True)
        for path in list(new.iterdir()):
            path.replace(out / path.name)


def _can_swap(out: Path) -> bool:
    if not out.exists():
        return True
    return (
        {path.name for path in out.iterdir()} <= {*TRACE_FILES, *SCENARIO_FILES}
        and out != Path.cwd()
        and not out.is_mount()
        and os.access(out.parent, os.W_OK)
    )
