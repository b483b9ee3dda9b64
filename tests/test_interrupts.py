"""Ctrl-C waits for the end of what it would break, and is not lost."""

import signal
import subprocess
import sys

import pytest

from curate.runtime.interrupts import uninterrupted


def test_a_held_block_ends_first():
    steps = []
    with pytest.raises(KeyboardInterrupt), uninterrupted():
        signal.raise_signal(signal.SIGINT)
        steps.append("ended")
    assert steps == ["ended"]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_an_import_ends_first(tmp_path):
    (tmp_path / "slow.py").write_text("import signal\nsignal.raise_signal(2)\nprint('imported')")
    program = """
import signal, time
from curate.runtime.interrupts import let_imports_finish
let_imports_finish()
try:
    import slow
    for _ in range(600):
        time.sleep(0.1)
except KeyboardInterrupt:
    print("stopped")
"""
    ran = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert ran.stdout.split() == [b"imported", b"stopped"]
