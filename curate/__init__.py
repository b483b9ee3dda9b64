"""Exact, explainable fine-tuning mixes from raw reasoning datasets."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from curate.errors import CurateError as CurateError

if TYPE_CHECKING:
    from curate.api.building import build as build
    from curate.api.building import forecast as forecast
    from curate.api.cleaning import clean as clean
    from curate.api.comparing import diff as diff
    from curate.api.exploring import open_workspace as open_workspace
    from curate.api.exploring import query as query
    from curate.api.exporting import export as export
    from curate.api.inspecting import init as init
    from curate.api.inspecting import inspect as inspect
    from curate.api.judging import evaluate as evaluate
    from curate.api.judging import route as route
    from curate.api.loading import load as load
    from curate.api.pushing import push as push
    from curate.api.verifying import verify as verify
    from curate.decoding import decode as decode
    from curate.traces.run import build_traces as build_traces

__version__ = "0.1.0"
DEFAULT_SIMILARITY = 0.92
DEFAULT_TOKENIZER = "HuggingFaceTB/SmolLM3-3B"

_MODULES = {
    "build": "api.building",
    "build_traces": "traces.run",
    "clean": "api.cleaning",
    "decode": "decoding",
    "diff": "api.comparing",
    "evaluate": "api.judging",
    "export": "api.exporting",
    "forecast": "api.building",
    "init": "api.inspecting",
    "inspect": "api.inspecting",
    "load": "api.loading",
    "open_workspace": "api.exploring",
    "push": "api.pushing",
    "query": "api.exploring",
    "route": "api.judging",
    "verify": "api.verifying",
}
__all__ = ["CurateError", *_MODULES]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` and worker processes start quickly.
    if name not in _MODULES:
        raise AttributeError(f"module 'curate' has no attribute {name!r}")
    function = getattr(import_module(f"curate.{_MODULES[name]}"), name)
    if name != "decode":  # it is called for each row, and touches no file
        function = import_module("curate.runtime.faults").explaining_faults()(function)
        function.__module__ = __name__  # where pickle finds it
    globals()[name] = function
    return function
