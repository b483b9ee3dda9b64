"""Stop a command at a random moment, and check what it leaves and what its rerun gives."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress

import duckdb
import psutil

import curate
from curate.traces.synthetic import write_logs
from support.processes import are_gone, wait_for
from support.project import Project
from support.rows import chat

COMMANDS = {
    "build": "build mix.yaml --out out --work work",
    "traces": "traces --input-dir logs --output-dir out --work work --no-llm-redact",
    "export": "export mix --format trl --shard-size 200KB --out out",
    "load": "load --work work",
}
# The moments between two renames are too short for a timer to hit, so this counts such steps.
_COUNTING = """
import atexit, itertools, os, sys
from pathlib import Path
from curate.cli.main import run

steps, last = itertools.count(1), int(sys.argv.pop(1))

def count(event, arguments):
    if event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir"):
        if "__pycache__" not in str(arguments) and next(steps) == last:
            os.kill(os.getpid(), 9)

sys.addaudithook(count)
atexit.register(lambda: Path("n_steps").write_text(str(next(steps) - 1)))
Path("started").touch()
run()
"""


def hashes(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(p.relative_to(folder)): hashlib.md5(p.read_bytes()).hexdigest() for p in files}


class Trial:
    """A command whose earlier run, with other settings, has left a result."""

    def __init__(self, command, folder, tokenizer, n_rows=3000):
        self.command, self.folder = command, folder
        self.project = Project(folder, tokenizer)
        self._saved = folder / "saved"
        self._saved.mkdir(parents=True)
        self._prepare(n_rows)
        self.earlier = self.result()
        for kept in filter(os.path.exists, (self.project.out, self.project.work)):
            shutil.copytree(kept, self._saved / kept.name)
        process = self.start()
        began = time.monotonic()
        assert process.wait() == 0, self.said()
        self.seconds = time.monotonic() - began
        self.n_steps = int((folder / "n_steps").read_text())
        self.unbroken = self.result()
        assert self.earlier and self.unbroken != self.earlier

    def _prepare(self, n_rows):
        project, places = self.project, {"work": self.project.work, "workers": 1}
        if self.command == "traces":
            logs = self.folder / "logs"
            logs.mkdir()
            write_logs(logs / "1.jsonl", 5, multi_turn=True)
            options = {"llm_redact": False, "export_scenarios": True}
            curate.build_traces(input_dir=logs, output_dir=project.out, **options, **places)
            write_logs(logs / "2.jsonl", n_rows // 10, multi_turn=True)
            return
        for name in "ab":
            rows = [chat(f"{name} {n}?", f"Try {n}. " * (20 + n % 200)) for n in range(n_rows // 2)]
            project.write(rows[:20], f"{name}/1.jsonl")
            project.write(rows[20:], f"{name}/2.jsonl")

        def recipe(pattern, budget):
            return project.recipe(
                sources={name: {"path": f"{name}/{pattern}", "budget": budget} for name in "ab"}
            )

        if self.command == "build":
            recipe("1.jsonl", "all").build(**places)
            recipe("*.jsonl", 100 * n_rows)
        elif self.command == "export":
            mix = recipe("*.jsonl", "all").build(out=self.folder / "mix", **places).out
            curate.export(mix, format="sharegpt", out=project.out, workers=1)
        else:
            recipe("*.jsonl", 1000).build(**places)
            curate.load(sample=3, **places)

    def result(self):
        """Each part of it that must be replaced in one step."""
        if self.command != "load":
            return {"out": hashes(self.project.out)}
        rows = "md5(string_agg(loaded::varchar order by source_file, source_row))"
        return dict(self.project.query(f"select source, {rows} from loaded group by source"))

    def reset(self):
        for folder in (self.project.out, self.project.work):
            shutil.rmtree(folder, ignore_errors=True)
            if (self._saved / folder.name).exists():
                shutil.copytree(self._saved / folder.name, folder)

    def start(self, last_step=0):
        """Returns once Python has started and the command begins."""
        started = self.folder / "started"
        started.unlink(missing_ok=True)
        line = [sys.executable, "-c", _COUNTING, str(last_step), *COMMANDS[self.command].split()]
        with (self.folder / "said").open("w") as log:
            process = subprocess.Popen(
                [*line, "--workers", "2"],
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
                # A shell's background jobs, and so their children, ignore Ctrl-C.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        wait_for(lambda: started.exists() or process.poll() is not None)
        return process

    def said(self):
        return (self.folder / "said").read_text()

    def kill_at_step(self, step):
        """Each of these says whether it stopped the command, which may have ended first."""
        self.reset()
        return self._killed(self.start(step))

    def kill_after(self, share, *, with_workers):
        self.reset()
        process = self.start()
        if self._still_runs(process, share):
            (os.killpg if with_workers else os.kill)(process.pid, signal.SIGKILL)
        return self._killed(process)

    def interrupt_after(self, share):
        """The seconds until its last process was gone, or None if it had ended."""
        self.reset()
        process = self.start()
        if not self._still_runs(process, share):
            return None
        os.killpg(process.pid, signal.SIGINT)
        began = time.monotonic()
        wait_for_session(process)
        seconds = time.monotonic() - began
        assert "Traceback" not in self.said(), self.said()
        self._check_whole()
        return seconds

    def _still_runs(self, process, share):
        with suppress(subprocess.TimeoutExpired):
            process.wait(share * self.seconds)
        return process.poll() is None

    def _killed(self, process):
        wait_for_session(process)
        assert process.returncode in (0, -signal.SIGKILL), self.said()
        self._check_whole()
        return process.returncode != 0

    def _check_whole(self):
        found = self.result()
        for part, earlier in self.earlier.items():
            assert found.get(part) in (earlier, self.unbroken[part]), f"{part} is not whole"
        assert self.project.query("select count(*) from documents") != [(0,)]

    def check_rerun(self):
        cache = self.project.work / "curate-cache"
        stored = {*cache.glob("facts/*.keys"), *cache.glob("candidates/*/*")}
        assert self.start().wait() == 0, self.said()
        assert self.result() == self.unbroken
        assert not [*self.folder.glob(".*"), *cache.glob("scratch")]
        # It resumed: all that was stored is still there, and nothing was done twice.
        assert all(map(os.path.exists, stored))
        scans = Counter(k for p in cache.glob("facts/*.keys") for k in json.loads(p.read_bytes()))
        assert set(scans.values()) == {1}
        for method in cache.glob("candidates/*"):
            parts = f"'{method}/*.parquet'"
            twice = f"select file_key, source_row from {parts} group by all having count() > 1"
            assert not any(method.iterdir()) or not duckdb.sql(twice).fetchall()


def in_session(leader):
    """Orphans stay in the session of the process that started them."""
    members = []
    for pid in psutil.pids():
        with suppress(ProcessLookupError, psutil.NoSuchProcess):
            if os.getsid(pid) == leader.pid:
                members.append(psutil.Process(pid))
    return members


def wait_for_session(leader):
    try:
        leader.wait(120)
        wait_for(lambda: are_gone(in_session(leader)), seconds=20)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(leader.pid, signal.SIGKILL)
