"""The build's side of a local judge. A crash or a hang in llama.cpp costs only its subprocess."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import loky

from curate.judges.judge import Answer, Answers, Chunk, Unanswered
from curate.judges.local import worker
from curate.judges.question import Question
from curate.recipe.judging import JudgeOptions
from curate.runtime.workers import NO_RESTARTS, deaf_children

Result = TypeVar("Result")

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

    def identity(self, file_digest: Callable[[Path], str]) -> object:
        return [file_digest(shard) for shard in self._shards]

    def ask(self, question: Question, chunks: Iterable[Chunk]) -> Iterator[Answers]:
        chunks = iter(chunks)
        waiting: list[Chunk] = []
        last_failed = None
        slots_before_failures = self._setup.slots
        while waiting := waiting or list(islice(chunks, self._setup.slots)):
            batch = waiting[: self._setup.slots]
            try:
                answers = self._answer(question, [text for _, text in batch])
            except _ProcessError as error:
                _log.warning(f"Restarting the judge: {error}.")
                if batch != last_failed:
                    # Half takes less time and memory, and closes in on a chunk that crashes it.
                    self._setup = self._setup._replace(slots=max(1, len(batch) // 2))
                    last_failed = batch
                    continue
                answers = [Unanswered(str(error), is_alarming=True)]
                self._setup = self._setup._replace(slots=slots_before_failures)
            del waiting[: len(batch)]
            yield [(key, answer) for (key, _), answer in zip(batch, answers, strict=True)]

    def close(self) -> None:
        if self._process:
            self._process.shutdown(kill_workers=True)
            self._process = None

    def _answer(self, question: Question, texts: list[str]) -> list[Answer]:
        if not self._process:
            self._start()
        limit = self._options.timeout_seconds
        return self._call(limit, worker.answer, self._setup, question, texts)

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
            cause = f"its process gave no answer in {seconds:.0f} s (judge_options.timeout_seconds)"
        except BrokenProcessPool:
            cause = "its process died, perhaps for lack of memory"
        except (MemoryError, RuntimeError) as error:
            cause = str(error) or "its process ran out of memory"
        else:
            return result
        self.close()
        raise _ProcessError(cause)
