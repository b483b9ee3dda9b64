"""What the stages of one running build share."""

from dataclasses import dataclass

from curate.runtime.database import Database
from curate.runtime.progress import Progress
from curate.runtime.workers import Workers
from curate.runtime.workspace import Workspace


@dataclass(frozen=True)
class BatchSizes:
    """How work is cut up. No value here changes an outcome or an exported byte."""

    scan_bytes: int = 32 << 20
    measure_bytes: int = 8 << 20
    scatter_bytes: int = 32 << 20
    # The first guess of how far to measure. Later rounds use what they saw.
    tokens_per_char: float = 0.3
    spare_tokens: int = 20_000


@dataclass(frozen=True)
class Session:
    workspace: Workspace
    database: Database
    workers: Workers
    progress: Progress
    sizes: BatchSizes
