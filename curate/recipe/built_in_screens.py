"""The screens in judge/, as the data that a recipe would hold."""

import re
from functools import cache
from typing import Any

from curate.recipe.yaml_file import read_yaml
from curate.runtime.assets import JUDGE


def built_in_screen_names() -> list[str]:
    return sorted(path.parent.name for path in JUDGE.glob("*/screen.yaml"))


@cache
def built_in_screen(name: str) -> dict[str, Any]:
    screen = read_yaml(JUDGE / name / "screen.yaml").data
    router = read_yaml(JUDGE / name / "router.yaml").data

    def expand(pattern: str) -> str:
        joined = "".join(pattern.splitlines())
        return re.sub(r"<(\w+)>", lambda term: f"(?:{expand(router['terms'][term[1]])})", joined)

    # A space in a pattern stands for any gap between words, with Markdown emphasis or quotes.
    patterns = {
        label: rf"\b(?:{expand(pattern)})\b".replace(" ", r'(?:[\s*"“”-]+)')
        for label, pattern in router["patterns"].items()
    }
    return screen | {"router": patterns}
