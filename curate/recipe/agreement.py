"""Whether the keys of a recipe, each sound by itself, agree with each other."""

from decimal import Decimal
from graphlib import CycleError, TopologicalSorter

from curate.errors import CurateError, suggestion
from curate.recipe.draft import Draft
from curate.recipe.model import Recipe


def check_agreement(recipe: Recipe, draft: Draft, *, counts_trained_tokens: bool) -> None:
    """Leaves the mistakes in the draft."""
    for name, source in recipe.sources.items():
        with draft.checking("sources", name, "budget"):
            _check_budget(recipe, name, counts_trained_tokens)
        with draft.checking("sources", name, "strata"):
            if source.strata and source.cap:
                raise CurateError(
                    "cannot go with `cap`. Cap the groups in a step, as in `sql: from rows qualify "
                    "row_number() over (partition by prompt_id order by doc_id) <= 2`."
                )
    shares = [s.budget for s in recipe.sources.values() if isinstance(s.budget, Decimal)]
    with draft.checking("budget"):
        if recipe.budget and not shares:
            raise CurateError("no source takes a share of it. Give one a budget such as `25%`.")
        if recipe.budget and sum(shares) > 1:
            raise CurateError(f"the sources' shares add up to {sum(shares):.1%}. Lower them.")
    if draft.has_mistakes:
        return
    circle = _circle_of_spills(recipe)
    for name in recipe.sources:
        with draft.checking("sources", name, "spill_to"):
            _check_spill(recipe, name)
            if circle and name == circle[0]:
                raise CurateError(f"{' to '.join(circle)} is a circle. Remove one spill.")


def _check_budget(recipe: Recipe, name: str, counts_trained_tokens: bool) -> None:
    source = recipe.sources[name]
    if isinstance(source.budget, Decimal) and not recipe.budget:
        raise CurateError("a share needs a total. Add a top-level key, as in `budget: 1B`.")
    budget = recipe.budget_of(name)
    if not budget and (source.max_copies > 1 or source.spill_to or source.strata):
        raise CurateError("`max_copies`, `spill_to` and `strata` need an amount to reach.")
    if budget and budget.unit == "trained tokens" and not counts_trained_tokens:
        raise CurateError(
            "the template has no `{% generation %}` markers, so it gives no trained tokens. Use "
            "one that has them, such as `think`."
        )


def _check_spill(recipe: Recipe, name: str) -> None:
    own = recipe.budget_of(name)
    for target in recipe.sources[name].spill_to:
        if target not in recipe.sources:
            raise CurateError(
                f'there is no source "{target}". {suggestion(target, recipe.sources)}'
            )
        if own and ((other := recipe.budget_of(target)) is None or other.unit != own.unit):
            raise CurateError(f"{target} needs a budget in {own.unit} to take this shortfall.")


def _circle_of_spills(recipe: Recipe) -> list[str] | None:
    try:
        TopologicalSorter({n: source.spill_to for n, source in recipe.sources.items()}).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return None
