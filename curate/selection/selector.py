"""Walk each source's pool in rank order, measuring and judging only as far as its budget needs."""

from curate.dedup.finder import NearDuplicates
from curate.errors import CurateError
from curate.measure.measurer import Measurer
from curate.measure.spot_check import SpotCheck
from curate.plan import Plan
from curate.runtime.session import Session
from curate.screening.passages import Passages
from curate.screening.screener import Screener
from curate.selection.pools import rank

_MAX_SPILL_ROUNDS = 50


class Selector:
    """Fills the tables `measured`, `pool` and `selection`. With no screener, routed rows wait."""

    def __init__(
        self, session: Session, plan: Plan, screener: Screener | None, check: SpotCheck
    ) -> None:
        self._session, self._database = session, session.database
        self._plan, self._screener, self._check = plan, screener, check
        self._max_tokens = plan.recipe.rules.max_tokens
        self._n_spills = 0
        self._duplicates = None
        if settings := plan.recipe.dedup:
            self._duplicates = NearDuplicates(session, {f.key: f for f in plan.files}, settings)

    def select(self) -> None:
        # The spot check runs meanwhile, and nearly always agrees.
        self._first_pass(reference_only=False)
        if not self._check.agrees:
            self._database.run("forget_measures")
            self._first_pass(reference_only=True)
        self._settle()
        # Both look only at a settled selection, so how far a batch reached cannot show.
        passages = Passages(self._session, self._plan.recipe.screens if self._screener else {})
        while passages.spread() or self._spill():
            self._measure_to_the_cuts()
            self._settle()
        if self._screener:
            self._screener.check_failures()

    def _first_pass(self, *, reference_only: bool) -> None:
        """Rank every pool, and measure what the budgets need if no screen excludes a row."""
        database, plan = self._database, self._plan
        whole = [source for source in plan.sources if source.measures_whole_pool]
        self._measurer = Measurer(self._session, plan, reference_only=reference_only)
        for source in whole:
            database.run("unmeasured_pool", source=source.name)
        self._measurer.measure_wanted()
        for name in plan.recipe.screens:
            if self._screener and (names := [s.name for s in whole if name in s.named_scores]):
                database.run(
                    "waiting_pool", screen=name, sources=names, max_tokens=self._max_tokens
                )
                self._screener.judge(name)
        for source in plan.sources:
            rank(database, source, plan.recipe.splits)
        self._measure_to_the_cuts()

    def _settle(self) -> None:
        self._judge_to_the_cuts()
        # A dropped row lets another in, which may be a duplicate too. Each round looks further.
        reach = 1
        while self._duplicates:
            self._database.run("compared_in_mix", n_ahead=50 * (reach - 1))
            if not self._duplicates.update():
                return
            reach *= 2
            self._measure_to_the_cuts(reach)
            self._judge_to_the_cuts()

    def _spill(self) -> bool:
        if not any(source.spec.spill_to for source in self._plan.sources):
            return False
        givers = self._database.run("spills").fetchall()
        self._n_spills += bool(givers)
        if givers and self._n_spills > _MAX_SPILL_ROUNDS + len(self._plan.sources):
            raise CurateError(
                f"sources.{givers[0][0]} spills to an earlier source, which then takes its "
                "documents, so it is short again and again. Move it before that source."
            )
        return bool(givers)

    def _judge_to_the_cuts(self) -> None:
        while self._screener and (waits := self._database.run("waits").fetchall()):
            for (name,) in waits:
                self._database.run("waiting", screen=name)
                self._screener.judge(name)
            self._measure_to_the_cuts()

    def _measure_to_the_cuts(self, reach: int = 1) -> None:
        while self._want_candidates(reach):
            self._measurer.measure_wanted()
            reach *= 2

    def _want_candidates(self, reach: int) -> int:
        """Make the selection, and list the rows that it lacks measures of. Returns their number."""
        database, sizes, has_changed = self._database, self._session.sizes, True
        # A source's documents suppress those of later ones, so each pass settles one more.
        while has_changed:
            database.run("selection", max_tokens=self._max_tokens)
            [(has_changed,)] = database.run("suppressed").fetchall()
        [(n_wanted,)] = database.run(
            "next_candidates",
            reach=float(reach),
            tokens_per_char=sizes.tokens_per_char,
            spare_tokens=sizes.spare_tokens,
        ).fetchall()
        return int(n_wanted)
