"""One pass over one target, in a process of its own."""

import os
import resource
import signal
import sys
import time
import traceback
import warnings
from functools import partial
from pathlib import Path
from random import Random

import atheris

from fuzzing import ROOT
from fuzzing.mutation import grown, mutated
from fuzzing.targets import TARGETS

MAX_SECONDS = 1
MAX_MEMORY_BYTES = 4 << 30
GROWN_BYTES = (3000, 20_000)


class OutOfTime(BaseException):
    """No `except Exception` takes it for a damaged file."""


def _interrupt(*_):
    raise OutOfTime


class Run:
    def __init__(self, name, folder):
        self.target, self._name, self._folder = TARGETS[name], name, folder
        self._n_inputs, self._end = 0, None
        signal.signal(signal.SIGPROF, _interrupt)

    def count(self, seconds):
        """One more input, or the end of the process: libFuzzer's loop never returns."""
        self._end = self._end or time.process_time() + seconds
        if time.process_time() > self._end:
            print(self._n_inputs, flush=True)
            os._exit(0)
        self._n_inputs += 1

    def seconds_for(self, data, limit=MAX_SECONDS, *, shown=None):
        """A fault is noted, and takes no time. `shown` stands for the input in the note."""
        start = time.process_time()
        try:
            try:
                signal.setitimer(signal.ITIMER_PROF, limit)
                self.target.check(data)
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
        except (Exception, OutOfTime) as error:
            self._note(error, shown or data)
            return 0
        return time.process_time() - start

    def _note(self, error, data):
        frames = traceback.extract_tb(error.__traceback__)
        *_, last = (f for f in frames if str(ROOT) in f.filename and f.name != "_interrupt")
        kind = f"{self._name}-{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
        path = self._folder / f"{kind}.input"
        if not path.exists() or len(data) < path.stat().st_size:
            path.write_bytes(data)
            report = "".join(traceback.format_exception(error))
            path.with_suffix(".txt").write_text(report, errors="backslashreplace")


def by_coverage(run, seeds, seconds, seed):
    for module in [m for name, m in sys.modules.items() if name.startswith("curate.")]:
        members = [
            v for v in vars(module).values() if getattr(v, "__module__", 0) == module.__name__
        ]
        members += [v for kind in members if isinstance(kind, type) for v in vars(kind).values()]
        for member in members:
            if hasattr(function := getattr(member, "__wrapped__", member), "__code__"):
                atheris.instrument_func(function)
    (corpus := Path("corpus")).mkdir()
    for number, data in enumerate(seeds):
        (corpus / str(number)).write_bytes(data)

    mutate = run.target.mutate or partial(mutated, target=run.target)

    def mutator(data, max_size, seed):
        new = mutate(data or seeds[0], Random(seed))
        return new if len(new) <= max_size else data

    def check(data):
        run.count(seconds)
        if data:
            run.seconds_for(data)

    options = [f"-seed={seed}", "-max_len=8000", "-timeout=600"]
    mutation = {"custom_mutator": mutator} if run.target.code or run.target.mutate else {}
    atheris.Setup(["fuzz", str(corpus), *options], check, **mutation)
    atheris.Fuzz()


def by_growth(run, seeds, seconds, seed):
    """Four times the size may take nine times as long."""
    random = Random(seed)
    while True:
        run.count(seconds)
        data = random.choice(seeds)
        for _ in range(random.randrange(3)):
            data = mutated(data, random, run.target)
        data = mutated(data, random, run.target, grows=True)
        usual = run.seconds_for(grown(data, 100), shown=data)
        for n_bytes in GROWN_BYTES:
            taken = run.seconds_for(grown(data, n_bytes), shown=data)
            if taken > 2 * usual + 0.008:
                run.seconds_for(grown(data, 4 * n_bytes), 9 * taken, shown=data)
                break


PASSES = {"coverage": by_coverage, "growth": by_growth}


def one_pass(options):
    os.chdir(options.scratch)
    warnings.simplefilter("ignore")
    resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    run = Run(options.targets[0], options.folder)
    seeds = run.target.seeds()
    for data in seeds:  # the first inputs load rules and open DuckDB
        run.seconds_for(data, 60)
    PASSES[options.only](run, seeds, options.seconds, options.seed)
