"""A screen's router: the patterns in judge/SCREEN/router.yaml, as one regular expression."""

import re

from ruamel.yaml import YAML

from curate.runtime.assets import JUDGE


def router_pattern(screen: str) -> str:
    router = YAML(typ="safe", pure=True).load(JUDGE / screen / "router.yaml")

    def expand(pattern: str) -> str:
        joined = "".join(pattern.splitlines())
        return re.sub(r"<(\w+)>", lambda term: f"(?:{expand(router['terms'][term[1]])})", joined)

    alternatives = "|".join(expand(pattern) for pattern in router["patterns"].values())
    # A space in a pattern stands for any gap between words, with Markdown emphasis or quotes.
    return rf"(?i)\b(?:{alternatives})\b".replace(" ", r'[\s*"“”-]+')
