"""The dataset card. It is made from the manifest alone, so its numbers cannot drift."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from curate.outcomes import MEANINGS, in_order
from curate.output.manifest import Manifest
from curate.output.markdown import as_code, template_in
from curate.rules.system_prompts import FROM_USER_TURN, NO_PROMPT, OWN_PROMPT

Key = TypeVar("Key")

PROMPT_KINDS = {
    FROM_USER_TURN: "From the opening user turn: a hoisted preamble, or a stated role",
    OWN_PROMPT: "The document's own",
    NO_PROMPT: "None",
}


def summed(counts: Iterable[Mapping[Key, int]]) -> Counter[Key]:
    return sum(map(Counter, counts), Counter())


def render_card(manifest: Manifest, *, has_tool_template: bool) -> str:
    outcomes = summed(source.outcomes for source in manifest.sources)
    prompts = summed(source.system_prompts for source in manifest.sources)
    return template_in(Path(__file__).with_name("card.md.jinja")).render(
        mix=manifest,
        configs=manifest.configs,
        outcomes=in_order(outcomes),
        meanings=MEANINGS,
        prompts=sorted(prompts.items()),
        prompt_labels=PROMPT_KINDS | dict(enumerate(map(as_code, manifest.system_prompts))),
        has_tool_template=has_tool_template,
    )
