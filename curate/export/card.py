"""The dataset card. It is made from the manifest alone, so its numbers cannot drift."""

import json
import re
from collections import Counter
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from curate.export.manifest import Manifest
from curate.outcomes import MEANINGS, in_order
from curate.rules.system_prompts import FROM_USER_TURN, NO_PROMPT, OWN_PROMPT

_PROMPT_KINDS = {
    FROM_USER_TURN: "From the opening user turn: a hoisted preamble, or a stated role",
    OWN_PROMPT: "The document's own",
    NO_PROMPT: "None",
}


def render_card(manifest: Manifest, *, has_tool_template: bool) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "number": _number,
        "share": _share,
        "text": _text,
        "code": _code,
        "quoted": json.dumps,
        "python": repr,
    }
    outcomes: Counter[str] = Counter()
    prompts: Counter[int] = Counter()
    for source in manifest.sources:
        outcomes.update(source.outcomes)
        prompts.update(source.system_prompts)
    return environment.get_template("card.md.jinja").render(
        mix=manifest,
        configs=manifest.configs,
        outcomes=in_order(outcomes),
        meanings=MEANINGS,
        prompts=sorted(prompts.items()),
        prompt_labels=_PROMPT_KINDS | dict(enumerate(map(_code, manifest.system_prompts))),
        has_tool_template=has_tool_template,
    )


def _number(value: int | None) -> str:
    return "n/a" if value is None else f"{value:,}"


def _share(part: int | None, whole: int) -> str:
    return "n/a" if part is None or not whole else f"{part / whole:.1%}"


def _text(text: str) -> str:
    """Users' text, with no effect as Markdown or HTML."""
    return re.sub(r"[\\`*_\[\]<>|#!&~$]", r"\\\g<0>", " ".join(text.split()))


def _code(text: object) -> str:
    """An inline code span that its text cannot end, even in a table."""
    line = " ".join(str(text).split()).replace("|", r"\|")
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"
