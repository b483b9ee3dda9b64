"""The screens in judge/, as the data that a recipe would hold."""

import re
from functools import cache
from typing import Any

from curate.recipe.yaml_file import read_yaml
from curate.runtime.assets import JUDGE

# What a space in a pattern stands for: any space or hyphen, Markdown emphasis, and quotes.
_GAP = r'(?:[\s\x{a0}\x{202f}\x{2011}*"“”-]+)'


def built_in_screen_names() -> list[str]:
    return sorted(path.parent.name for path in JUDGE.glob("*/screen.yaml"))


@cache
def built_in_screen(name: str) -> dict[str, Any]:
    screen = read_yaml(JUDGE / name / "screen.yaml").data
    router = read_yaml(JUDGE / name / "router.yaml").data

    def expand(pattern: str) -> str:
        joined = "".join(pattern.splitlines())
        return re.sub(r"<(\w+)>", lambda term: f"(?:{expand(router['terms'][term[1]])})", joined)

    patterns = {
        label: rf"\b(?:{expand(pattern)})\b".replace(" ", _GAP)
        for label, pattern in router["patterns"].items()
    }
    return screen | {"router": patterns}
