"""DuckDB's own shell, on a snapshot."""

import signal
import subprocess
import sys
import tempfile

from curate.runtime.database import literal
from curate.snapshot.reader import Snapshot

_GREETING = "Read-only. Try `from pools;`, `from funnel;` or `from glossary;`. Ctrl-D leaves."


def run_shell(snapshot: Snapshot) -> int:
    """Returns its exit status."""
    workspace = snapshot.workspace
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".sql") as setup:
        setup.write("set autoinstall_known_extensions = false;\n")
        setup.write(f"set temp_directory = {literal(workspace.reader_spill())};\n")
        setup.write(snapshot.text_views())
        setup.write(f"\n.print {_GREETING!r}\n" * (sys.stdin.isatty() and snapshot.has_origins))
        setup.flush()
        snapshot.close()
        line = [sys.executable, "-P", "-m", "duckdb_cli", "-readonly", "-no-agent"]
        with subprocess.Popen(
            [*line, "-cmd", f".read {setup.name!r}", workspace.snapshot]
        ) as shell:
            # Ctrl-C is for the shell, where it stops a query.
            before = signal.signal(signal.SIGINT, signal.SIG_IGN)
            try:
                return shell.wait()
            finally:
                signal.signal(signal.SIGINT, before)
