"""For processes that run nothing but curate."""

import sys


class _NoPandas:
    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("curate does not use pandas", name=name)


def skip_pandas() -> None:
    """pyarrow and DuckDB import pandas if it is installed, which costs each process 0.6 s."""
    sys.meta_path.insert(0, _NoPandas())
