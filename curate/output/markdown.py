"""Cards are Markdown from templates, in which users' text stays text."""

import json
import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template


def template_in(path: Path) -> Template:
    environment = environment_in(path.parent, autoescape=False)
    environment.filters |= {"text": as_text, "code": as_code, "quoted": json.dumps, "python": repr}
    return environment.get_template(path.name)


def environment_in(folder: Path, *, autoescape: bool) -> Environment:
    """What the cards and the report share."""
    environment = Environment(
        loader=FileSystemLoader(folder),
        autoescape=autoescape,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"number": as_number, "share": as_share}
    return environment


def as_number(value: int | None) -> str:
    return "n/a" if value is None else f"{value:,}"


def as_share(part: int | None, whole: int) -> str:
    return "n/a" if part is None or not whole else f"{part / whole:.1%}"


def as_text(text: str) -> str:
    """Users' text, with no effect as Markdown or HTML."""
    return re.sub(r"[\\`*_\[\]<>|#!&~$]", r"\\\g<0>", " ".join(text.split()))


def as_code(text: object) -> str:
    """An inline code span that its text cannot end, even in a table."""
    line = " ".join(str(text).split()).replace("|", r"\|")
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"
