"""Time a whole process, from its start to its exit."""

import os
import resource
import shlex
import sys
import tempfile
import threading
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

_SECONDS_BETWEEN_SAMPLES = 0.1
TIMING_HEADINGS = ("Seconds", "CPU seconds", "GB")


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float  # the peak resident memory of the process and its children together


def timed(command, **environment):
    """A command that fails ends the benchmark."""
    command, sizes, is_done = list(map(str, command)), [0], threading.Event()

    def sample():
        while not is_done.wait(_SECONDS_BETWEEN_SAMPLES):
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                sizes.append(sum(member.memory_info().rss for member in family))

    with tempfile.TemporaryFile("w+") as log:
        start, cpu_start = time.perf_counter(), _children_cpu_seconds()
        process = psutil.Popen(command, stdout=log, stderr=log, env=os.environ | environment)
        threading.Thread(target=sample, daemon=True).start()
        status = process.wait()
        seconds = time.perf_counter() - start
        is_done.set()
        if status:
            log.seek(0)
            sys.exit(f"{log.read()[-4000:]}\nThis ended with {status}: {shlex.join(command)}")
    return Timing(seconds, _children_cpu_seconds() - cpu_start, max(sizes) / 1e9)


def _children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
