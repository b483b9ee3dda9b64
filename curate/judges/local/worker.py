"""What the judge's subprocess runs. llama.cpp is imported only once a function is called."""

import os
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from curate.errors import CurateError
from curate.judges.judge import Answer
from curate.judges.question import Question
from curate.recipe.judging import JudgeOptions
from curate.runtime.workers import follow_parent
from curate.tokens.template import RenderError

if TYPE_CHECKING:
    from curate.judges.local.engine import Engine
    from curate.judges.local.llama import Model

_loaded: "tuple[Model, JudgeOptions, int]"


def start(parent: int) -> None:
    # In a group of its own, the kernel ends it when the build dies, even if it is stopped.
    os.setpgid(0, 0)
    follow_parent(parent)


def load(path: Path, options: JudgeOptions, threads: int) -> str:
    """Returns the device that the model is on."""
    from curate.judges.local.llama import Model, has_gpu_support

    global _loaded
    try:
        model = Model(path, options.gpu_layers)
    except RuntimeError as error:
        raise CurateError(
            f"{path}: {error}. Check that the file is whole and fits in memory; "
            "judge_options.gpu_layers keeps part of it off the GPU."
        ) from None
    _loaded = model, options, threads
    why = "" if has_gpu_support() else "; this llama-cpp-python build finds no GPU"
    return model.gpu or f"the CPU (threads: {threads}{why})"


def answer(question: Question, texts: list[str]) -> list[Answer]:
    return _engine(question).answer(texts)


@cache
def _engine(question: Question) -> "Engine":
    from curate.judges.local.engine import Engine

    model, options, threads = _loaded
    try:
        return Engine(model, question, options, threads)
    except RenderError as error:
        raise CurateError(
            f"The judge's prompt cannot be rendered: {error}. Choose another judge, or serve this "
            "one with llama-server."
        ) from None
