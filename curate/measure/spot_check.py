"""Count a sample of the pools both ways. If they ever differ, only `tokenizers` counts."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from curate.measure.candidates import loaded_counter, loaded_renderer
from curate.runtime.keys import cache_key
from curate.runtime.session import Session
from curate.sources.places import Place
from curate.sources.record import Locator
from curate.tokens.template import ChatTemplate, RenderError
from curate.tokens.tokenizer_files import TokenizerFiles

if TYPE_CHECKING:  # workers have no need of it
    from curate.plan import Plan


class _Sample(NamedTuple):
    tokenizer: TokenizerFiles
    template: ChatTemplate
    places: list[Place]


class SpotCheck:
    """Its work is for the workers to do while the build waits for SQL."""

    def __init__(self, session: Session, plan: "Plan") -> None:
        self._session = session
        files = {file.key: file for file in plan.files}
        drawn = sorted(session.database.run("spot_check_sample").fetchall())
        places = [(files[key], [Locator(*each) for each in locators]) for key, locators in drawn]
        sample = _Sample(plan.tokenizer, plan.template, places)
        key = cache_key(plan.tokenizer, plan.template, drawn)
        self._passed = session.workspace.cache / "spot-checks" / key
        self._result: Callable[[], bool] = lambda: True
        if not self._passed.exists():
            self._result = session.workers.start(_counts_agree, sample)

    @cached_property
    def agrees(self) -> bool:
        if agrees := self._result():
            with self._session.workspace.writing(self._passed) as path:
                path.touch()
        return agrees


def _counts_agree(sample: _Sample) -> bool:
    renderer, counter = loaded_renderer(sample.template), loaded_counter(sample.tokenizer, False)
    for file, locators in sample.places:
        for conversation in file.fetch(locators):
            with suppress(RenderError):
                rendering = renderer.render(conversation)
                if counter.count(rendering) != counter.encode_by_reference(rendering).counts():
                    return False
    return True
