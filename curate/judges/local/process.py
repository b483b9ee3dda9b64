"""The build's side of a local judge. A crash or a hang in llama.cpp costs only its subprocess."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import loky

from curate.errors import CurateError
from curate.judges.judge import Answer, Answers, Chunk, Unanswered
from curate.judges.local import worker
from curate.judges.question import Question
from curate.recipe.judging import JudgeOptions
from curate.runtime.workers import NO_RESTARTS, deaf_children

Result = TypeVar("Result")

_FAILURES_IN_A_ROW = 4
_SLOWEST_LOAD_BYTES_PER_SECOND = 20e6
# By default OpenMP's threads spin at each barrier. Beside another busy program, that made
# writing 70 times as slow.
_SHORT_WAITS = {"GOMP_SPINCOUNT": os.environ.get("GOMP_SPINCOUNT", "1000")}
_log = logging.getLogger(__name__)


class _ProcessError(Exception):
    """The subprocess failed, and has been ended."""


class LocalJudge:
    """Starts its subprocess only when there is something to ask."""

    def __init__(self, shards: list[Path], options: JudgeOptions, threads: int | None) -> None:
        self.name = shards[0].name
        self._shards, self._options = shards, options
        self._setup = worker.Setup(
            path=shards[0],
            gpu_layers=options.gpu_layers,
            slots=options.concurrency,
            output_limit=options.max_output_tokens,
            threads=threads or loky.cpu_count(),
        )
        self._process: Any = None
        self._failures = 0

    def identity(self, file_digest: Callable[[Path], str]) -> object:
        return [file_digest(shard) for shard in self._shards]

    def ask(self, question: Question, chunks: Iterable[Chunk]) -> Iterator[Answers]:
        waiting = iter(chunks)
        while batch := list(islice(waiting, self._options.concurrency)):
            try:
                yield self._answer(question, batch)
            except _ProcessError:
                # One at a time, so that a chunk that crashes the model takes no other with it.
                for chunk in batch:
                    try:
                        yield self._answer(question, [chunk])
                    except _ProcessError as error:
                        yield [(chunk[0], Unanswered(str(error)))]

    def close(self) -> None:
        if self._process:
            self._process.shutdown(kill_workers=True)
            self._process = None

    def _answer(self, question: Question, batch: list[Chunk]) -> Answers:
        keys, texts = zip(*batch, strict=True)
        limit = self._options.timeout_seconds
        try:
            if not self._process:
                self._start()
            answers: list[Answer] = self._call(
                limit, worker.answer, self._setup, question, list(texts)
            )
        except _ProcessError as error:
            self._failures += 1
            if self._failures == _FAILURES_IN_A_ROW:
                raise CurateError(
                    f"The judge {self.name} failed {self._failures} times in a row: {error}. Its "
                    "verdicts so far are stored. If memory is short, lower judge_options."
                    "concurrency or gpu_layers, or choose a smaller model; if it is only slow, "
                    "raise judge_options.timeout_seconds."
                ) from error
            _log.warning(f"Restarting the judge: {error}.")
            raise
        self._failures = 0
        return list(zip(keys, answers, strict=True))

    def _start(self) -> None:
        self._process = loky.ProcessPoolExecutor(
            1, initializer=worker.start, initargs=(os.getpid(),), env=_SHORT_WAITS | NO_RESTARTS
        )
        n_bytes = sum(shard.stat().st_size for shard in self._shards)
        limit = self._options.timeout_seconds + n_bytes / _SLOWEST_LOAD_BYTES_PER_SECOND
        device = self._call(limit, worker.load, self._setup)
        _log.info(f"The judge {self.name} runs on {device}.")

    def _call(self, seconds: float, function: Callable[..., Result], *arguments: object) -> Result:
        try:
            with deaf_children():
                future = self._process.submit(function, *arguments)
            result: Result = future.result(seconds)
        except TimeoutError:
            cause = f"its process gave no answer in {seconds:.0f} seconds"
        except BrokenProcessPool:
            cause = "its process died"
        except (MemoryError, RuntimeError) as error:
            cause = str(error) or "its process ran out of memory"
        else:
            return result
        self.close()
        raise _ProcessError(cause)
