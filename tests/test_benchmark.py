import runpy
import subprocess
import sys
from importlib import import_module
from pathlib import Path

SCRIPT = Path(__file__).parents[1] / "scripts/benchmark.py"


def test_the_suite_that_calls_the_scanner_itself_runs(shared, tmp_path):
    options = ["--only=readers", "--cases=none", "--size=0.002", f"--shared={shared}"]
    command = [sys.executable, SCRIPT, *options, f"--cache={tmp_path}"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "\n| OpenAI-style JSONL | " in run.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["pools-0.0003GB-seed1"]


def test_every_suite_finds_what_it_imports(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPT.parent)
    for name in runpy.run_path(SCRIPT)["SUITES"]:
        assert callable(import_module(f"benchmarks.suites.{name}").run)
