"""What the judge's subprocess runs. llama.cpp is imported only once a function is called."""

import os
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from curate.errors import CurateError
from curate.judges.judge import Answer
from curate.judges.question import Question
from curate.runtime.workers import follow_parent
from curate.tokens.template import RenderError

if TYPE_CHECKING:
    from curate.judges.local.engine import Engine
    from curate.judges.local.llama import Model


class Setup(NamedTuple):
    path: Path
    gpu_layers: int
    slots: int
    output_limit: int
    threads: int


def start(parent: int) -> None:
    # In a group of its own, the kernel ends it when the build dies, even if it is stopped.
    os.setpgid(0, 0)
    follow_parent(parent)


def load(setup: Setup) -> str:
    """Returns the device that the model is on."""
    from curate.judges.local.llama import has_gpu_support

    gpu = _model(setup).gpu
    why = "" if has_gpu_support() else "; this llama-cpp-python build finds no GPU"
    return gpu or f"the CPU (threads: {setup.threads}{why})"


def answer(setup: Setup, question: Question, texts: list[str]) -> list[Answer]:
    # Calibration explains nothing, and still shares the prefix with the work that follows it.
    engine = _engine(setup, question.unexplained())
    return engine.answer(texts, question.wants_explanation)


@cache
def _model(setup: Setup) -> "Model":
    from curate.judges.local.llama import Model

    try:
        return Model(setup.path, setup.gpu_layers)
    except RuntimeError as error:
        raise CurateError(
            f"{setup.path}: {error}. Check that the file is whole and fits in memory; "
            "judge_options.gpu_layers keeps part of it off the GPU."
        ) from None


@cache
def _engine(setup: Setup, question: Question) -> "Engine":
    from curate.judges.local.engine import Engine

    try:
        return Engine(_model(setup), question, setup.slots, setup.output_limit, setup.threads)
    except RenderError as error:
        raise CurateError(
            f"The judge's prompt cannot be rendered: {error}. Choose another judge, or serve this "
            "one with llama-server."
        ) from None
