"""One use of curate, as a command line and as a Python program."""

import json
import sys
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

CURATE = Path(sys.executable).with_name("curate")
TOKENIZER = "HuggingFaceTB/SmolLM3-3B"
NEMOTRON_TEMPLATE = distribution("trl").locate_file(
    "trl/chat_templates/nemotron_3_super_training.jinja"
)
_FUNCTIONS = {"plan": "forecast", "sql": "query", "traces": "build_traces"}


class Call(NamedTuple):
    command: list
    api: list


def call_of(name, *arguments, **options):
    """The options are the API's keywords. False stands for the flag `--no-NAME`."""
    arguments = list(map(str, arguments))
    options = {k: str(v) if isinstance(v, Path) else v for k, v in options.items()}
    flags = [
        f"--no-{flag}" if value is False else f"--{flag}={value}"
        for key, value in options.items()
        for flag in [key.replace("_", "-")]
    ]
    function = _FUNCTIONS.get(name, name)
    return Call(
        [CURATE, name, *arguments, *flags], program(f"curate.{function}(*{arguments}, **{options})")
    )


def program(code):
    return [sys.executable, "-c", f"import curate; {code}"]


def build(mix, folder, **options):
    return call_of("build", mix, work=folder / "work", out=folder / "out", **options)


def build_light(pools, scale, folder, mix="light"):
    rendering = {"tokenizer": TOKENIZER, "chat_template": NEMOTRON_TEMPLATE}
    return build(mix, folder, mirror=pools, scale=scale, judge="none", **rendering)


def source(folder, **keys):
    return {"path": str(folder), "budget": "all"} | keys


def write_recipe(path, **keys):
    """JSON is YAML too."""
    path.write_text(json.dumps({"tokenizer": TOKENIZER, "chat_template": "think"} | keys))
    return path
