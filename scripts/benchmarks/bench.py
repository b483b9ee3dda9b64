"""What every suite works with: the options, the cached inputs and a folder for runs."""

import re
import shutil
import statistics
import subprocess
import sys
from importlib.util import find_spec

from benchmarks.timing import Timing, timed

_SMALL_SHARE = 0.01
BOTH_HEADINGS = ("Command, s", "API, s", "CPU seconds", "GB")


class Bench:
    def __init__(self, options, scratch):
        self.options, self.scratch = options, scratch
        self.folder = scratch / "run"  # emptied before each timed run
        self._input = None

    def wants(self, case):
        return bool(re.search(self.options.cases, case, re.IGNORECASE))

    def large(self, amount):
        return amount * self.options.size

    def small_and_large(self, amount):
        return self.large(amount) * _SMALL_SHARE, self.large(amount)

    def can_run(self, peer, results):
        if self.options.no_peers:
            results.not_run(peer, "--no-peers was given")
        elif not find_spec(peer):
            results.not_run(peer, "it is not installed")
        else:
            return True
        return False

    def cached(self, name, fill):
        """A folder that `fill` has filled, now or in an earlier run with this seed."""
        folder = self.options.cache / f"{name}-seed{self.options.seed}"
        if not folder.exists():
            (unfinished := self.scratch / "unfinished").mkdir()
            fill(unfinished)
            unfinished.rename(folder)
        return self.reading(folder)

    def reading(self, folder):
        """It is warmed again before each run, as some machines drop idle pages within seconds."""
        self._input = folder
        return warmed(folder)

    def light_pools(self, gigabytes):
        maker = self.options.shared / "bench/make_pools.py"
        flags = [f"--gb={gigabytes}", f"--seed={self.options.seed}"]
        return self.cached(
            f"pools-{gigabytes:g}GB",
            lambda folder: subprocess.run([sys.executable, maker, folder, *flags], check=True),
        )

    def clear(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()

    def once(self, command, prepare=None, **environment):
        self.clear()
        if prepare:
            prepare()
        if self._input:
            warmed(self._input)
        return timed(command, **environment)

    def time(self, command, prepare=None, **environment):
        runs = range(self.options.repeats or 1)
        return typical([self.once(command, prepare, **environment) for _ in runs])

    def time_both(self, call, prepare=None):
        """The command's timing and the API's. What the command wrote stays in `folder`."""
        api = self.time(call.api, prepare)
        return self.time(call.command, prepare), api


def both_cells(command, api):
    """For `BOTH_HEADINGS`."""
    return command.seconds, api.seconds, command.cpu_seconds, command.gigabytes


def typical(timings):
    seconds, cpu_seconds, gigabytes = zip(*timings, strict=True)
    return Timing(statistics.median(seconds), statistics.median(cpu_seconds), max(gigabytes))


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def megabytes_in(folder):
    return sum(path.stat().st_size for path in files_in(folder)) / 1e6


def warmed(folder):
    """Read it into the page cache."""
    for path in files_in(folder):
        with path.open("rb", buffering=0) as file:
            while file.read(1 << 20):
                pass
    return folder
