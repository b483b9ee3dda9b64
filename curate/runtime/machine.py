"""How much memory this process may have."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def memory_bytes(root: Path = Path("/")) -> int:
    """The machine's, or less if a container, a Slurm job or a systemd unit sets a limit."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    with suppress(OSError):  # only Linux has control groups
        for file in _limit_files(root):
            with suppress(OSError, ValueError):  # version 2 writes "max" for none
                limits.append(int(file.read_text()))
    return min(limits)


def _limit_files(root: Path) -> Iterator[Path]:
    """Every group above ours binds too. In a container, the top one may be all there is."""
    for line in os.fsdecode((root / "proc/self/cgroup").read_bytes()).splitlines():
        _, controllers, group = line.split(":", 2)
        own = Path(group.lstrip("/"))
        for level in (own, *own.parents):
            folder = root / "sys/fs/cgroup" / controllers / level
            if not controllers:
                yield from (folder / "memory.max", folder / "memory.high")
            elif "memory" in controllers.split(","):
                yield folder / "memory.limit_in_bytes"
