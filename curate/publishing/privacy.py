"""A manifest quotes the recipe's queries and descriptions, which may hold what is private."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from curate.errors import CurateError
from curate.output.manifest import FILE_NAME
from curate.output.reading import Export

_SECRETS = {
    "a Hugging Face token": r"\bhf_[A-Za-z0-9]{34}",
    "a URL with a password": r"://[\w.~%-]*:[\w.~%!$&*+=-]+@\w",
}


def check_nothing_private(export: Export) -> None:
    """The card only repeats the manifest."""
    patterns = dict(_SECRETS)
    for folder in (Path.home(), Path.cwd()):
        if len(folder.parts) > 2:  # /root or /app tells nothing, and is common in prompts
            # Earlier releases named files that share no folder from the root, without its slash.
            path = re.escape(folder.relative_to(folder.anchor).as_posix())
            patterns[f"the local path {folder}"] = rf"(?<![\w.-]){path}(?![\w-])"
    for place, text in _texts(msgspec.to_builtins(export.manifest), ""):
        for what, pattern in patterns.items():
            if re.search(pattern, text):
                raise CurateError(
                    f"{export.folder / FILE_NAME} holds {what} in `{place}`, so nothing was "
                    "pushed. Take it out of the recipe, and build again. A `python` step's code is "
                    "not published, nor the folder that holds all of a source's files."
                )


def _texts(value: object, place: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _texts(inner, f"{place}.{key}" if place else key)
    elif isinstance(value, list | tuple):
        for index, inner in enumerate(value):
            yield from _texts(inner, f"{place}[{index}]")
