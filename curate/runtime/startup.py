"""For processes that run nothing but curate."""

import atexit
import gc
import sys
from collections.abc import Iterable
from importlib import import_module


class _NoPandas:
    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("curate does not use pandas", name=name)


def tune_process() -> None:
    # pyarrow and DuckDB import pandas if it is installed, which costs each process 0.6 s.
    sys.meta_path.insert(0, _NoPandas())
    gc.set_threshold(50_000)  # imports and rows make many objects and hardly any cycles
    atexit.register(gc.freeze)  # or Python looks through them all once more as it exits


def load_modules(names: Iterable[str]) -> None:
    for name in names:
        import_module(name)
