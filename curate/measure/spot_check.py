"""Count a sample of the pools both ways. If they ever differ, only `tokenizers` counts."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from curate.measure.candidates import loaded_counter, loaded_renderer
from curate.plan import Plan
from curate.runtime.session import Session
from curate.sources.reader import SourceFile
from curate.sources.record import Locator
from curate.tokens.counter import Counter
from curate.tokens.template import ChatTemplate, RenderError
from curate.tokens.tokenizer_files import TokenizerFiles, read_tokenizer


class _Sample(NamedTuple):
    tokenizer: TokenizerFiles
    template: ChatTemplate
    places: list[tuple[SourceFile, list[Locator]]]


def start_spot_check(session: Session, plan: Plan) -> Callable[[], bool]:
    """Runs in the background. The result is whether the fast counter agreed."""
    files = {file.key: file for file in plan.files}
    places = [
        (files[key], [Locator(*locator) for locator in locators])
        for key, locators in session.database.run("spot_check_sample").fetchall()
    ]
    return session.workers.start(_counts_agree, _Sample(plan.tokenizer, plan.template, places))


def _counts_agree(sample: _Sample) -> bool:
    renderer = loaded_renderer(sample.template)
    fast = loaded_counter(sample.tokenizer, False)
    reference = Counter(read_tokenizer(sample.tokenizer), reference_only=True)
    for file, locators in sample.places:
        for conversation in file.fetch(locators):
            with suppress(RenderError):
                rendering = renderer.render(conversation)
                if fast.count(rendering) != reference.count(rendering):
                    return False
    return True
