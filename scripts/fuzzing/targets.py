"""Each parser, with its check and its seeds."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from fuzzing import checks, seeds
from fuzzing.footers import check_footer, footer_seeds, mutated_footer
from fuzzing.templates import check_template


class Target(NamedTuple):
    check: Callable[[bytes], object]  # raises on a fault
    seeds: Callable[[], list[bytes]]
    code: tuple[str, ...] = ()  # whose words go into inputs, if they are text
    share_of_raw: float = 0.05  # of the mutations that pay no heed to JSON
    starts_with_name: bool = False  # of a file, in a line that is not mutated
    mutate: Callable[[bytes, Random], bytes] | None = None  # in place of atheris, if they are not


TARGETS = {
    "containers": Target(
        checks.check_file,
        seeds.container_seeds,
        ("sources/containers/*.py",),
        0.7,
        starts_with_name=True,
    ),
    "dialects": Target(
        checks.check_row, seeds.row_seeds, ("sources/dialects/*.py", "redaction/doc*.py")
    ),
    "logs": Target(checks.check_log, seeds.log_seeds, ("sources/logs/*.py",)),
    "recipes": Target(checks.check_recipe, seeds.recipe_seeds, ("recipe/*.py",), 0.2),
    "replies": Target(
        checks.check_reply, seeds.reply_seeds, ("judges/remote/replies.py", "sources/*/text.py")
    ),
    "redaction": Target(checks.check_redaction, seeds.text_seeds, ("redaction/*.py",)),
    "footers": Target(check_footer, footer_seeds, mutate=mutated_footer),
    "templates": Target(check_template, lambda: [Random(n).randbytes(20) for n in range(50)]),
}
