"""From a recipe to a plan: find and check all that it names, before any long work starts."""

import datetime
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from curate.dedup.semantic import check_installed
from curate.errors import CurateError, suggestion
from curate.judges.judge import Judge
from curate.plan import Plan, PlannedSource, PlannedStep
from curate.recipe.agreement import check_agreement
from curate.recipe.draft import Draft
from curate.recipe.expressions import MEASURED_COLUMNS, Scope, score_column
from curate.recipe.fields import listed
from curate.recipe.model import Recipe, Source
from curate.recipe.transforms import Step, with_path_key
from curate.redaction.policy import Policy
from curate.rules.template_checks import check_template
from curate.rules.text_rules import text_rules
from curate.runtime.keys import file_digest
from curate.sources.dialects.layouts import Layout
from curate.sources.finding.files import source_files
from curate.sources.finding.patterns import Finder, Match, Subset
from curate.sources.layout import check_columns
from curate.sources.reading import Reading, Steps
from curate.sources.tool_file import read_tools
from curate.tokens.template import BUILT_IN, ChatTemplate
from curate.tokens.tokenizer_files import (
    TokenizerDefinition,
    TokenizerFiles,
    find_tokenizer,
    read_template,
    read_tokenizer,
)
from curate.transform.hooks import hook_file
from curate.transform.sandbox import reader_of

Inputs = dict[str, dict[str, list[Match]]]  # by the recipe's key, then by name
_OTHER_DATA = ("tables", "decontaminate")


def find_inputs(draft: Draft, finder: Finder) -> Inputs:
    return {key: _match_paths(draft, finder, key) for key in ("sources", *_OTHER_DATA)}


def find_named_tokenizer(draft: Draft) -> TokenizerFiles | None:
    """None if a mistake keeps it unknown."""
    if isinstance(reference := draft.data.get("tokenizer"), str) and reference:
        with draft.checking("tokenizer"):
            return find_tokenizer(reference, draft.folder_of("tokenizer"))
    return None


def make_plan(
    draft: Draft,
    inputs: Inputs,
    files: TokenizerFiles | None,
    scale: float,
    today: datetime.date,
    judge_of: Callable[[Recipe, Path], Judge | None],
) -> Plan:
    """`judge_of` gets the folder that the judge's path is relative to."""
    recipe = draft.validate(Recipe)
    tokenizer = template_texts = None
    with draft.checking("tokenizer"):
        tokenizer = (files, read_tokenizer(files)) if files else None
    with draft.checking("chat_template"):
        template_texts = _template_texts(draft, tokenizer)
    if not (recipe and tokenizer and template_texts):
        raise draft.error()

    files, definition = tokenizer
    variables = definition.named_tokens | recipe.template_options
    template_name, texts = template_texts
    is_dated = any("strftime_now" in text for text in texts.values())
    date = (recipe.template_date or today) if is_dated else None
    template = ChatTemplate(template_name, texts, variables, date)
    rules = text_rules(
        recipe.rules.forbidden_names, {*definition.special_tokens, *template.turn_markers()}
    )
    with draft.checking("chat_template" if recipe.chat_template else "tokenizer"):
        check_template(template, recipe, rules)
    with draft.checking("system_prompts", "prompts"):
        rules.check_prompts(recipe.system_prompts.prompts if recipe.system_prompts else [])
    check_agreement(recipe, draft, counts_trained_tokens=template.marks_generation)
    if draft.has_mistakes:
        raise draft.error()

    judge = None
    with draft.checking("judge"):
        _check_judge_is_needed(recipe, draft)
        judge = judge_of(recipe, draft.folder_of("judge")) if recipe.screens else None
    with draft.checking("dedup"):
        if recipe.dedup and recipe.dedup.semantic:
            check_installed()
    if draft.has_mistakes:
        raise draft.error()

    sources = []
    for name in recipe.sources:
        with draft.checking("sources", name):
            sources.append(_plan_source(name, recipe, inputs["sources"][name], draft, scale))
    steps = _plan_steps(recipe.steps, None, draft)
    tables, benchmarks = (
        {
            n: source_files(Reading(), found, draft.folder_of(key))
            for n, found in inputs[key].items()
        }
        for key in _OTHER_DATA
    )
    for name, of_table in tables.items():
        with draft.checking("tables", name):
            reader_of(of_table)
    if draft.has_mistakes:
        raise draft.error()
    return Plan(
        draft.name, recipe, scale, files, template, rules, judge, sources, steps, tables, benchmarks
    )


def _check_judge_is_needed(recipe: Recipe, draft: Draft) -> None:
    if not recipe.screens and draft.is_overridden("judge") and recipe.judge != ["none"]:
        raise CurateError("the recipe has no screen to judge by. Add `screens: [vea]` to it.")
    unrouted = [name for name, screen in recipe.screens.items() if not screen.router]
    if unrouted and not recipe.has_judge:
        raise CurateError(
            f"the screen {unrouted[0]} has no router, so without a judge every document would be "
            "withheld. Name a judge, or give the screen a `router`."
        )


def _match_paths(draft: Draft, finder: Finder, key: str) -> dict[str, list[Match]]:
    """Works on the raw data, so that a missing file is reported beside a misspelt key."""
    sources: Any = draft.data.get(key)
    matches: dict[str, list[Match]] = {}
    for name, source in sources.items() if isinstance(sources, Mapping) else ():
        given = with_path_key(source) if key in _OTHER_DATA else source
        keys = given if isinstance(given, Mapping) else {}
        path = keys.get("path")
        subset = Subset(
            *(None if keys.get(k) is None else str(keys[k]) for k in ("config", "split"))
        )
        found = matches[str(name)] = []
        for pattern in path if isinstance(path, list) else [path]:
            with draft.checking(key, str(name), "path"):
                if isinstance(pattern, str | int) and pattern != "":
                    match = finder.match_table if key == "tables" else finder.match
                    found.append(match(str(pattern), draft.folder_of(key), subset))
    return matches


def _template_texts(
    draft: Draft, tokenizer: tuple[TokenizerFiles, TokenizerDefinition] | None
) -> tuple[str, dict[str, str]] | None:
    """The template's name and texts, or None if another mistake keeps them unknown."""
    if (reference := draft.data.get("chat_template")) is not None:
        reference = str(reference)
        folder = draft.folder_of("chat_template")
        path = BUILT_IN.get(reference) or folder / Path(reference).expanduser()
        if not path.is_file():
            choices = [*BUILT_IN, *(file.name for file in sorted(path.parent.glob("*.jinja")))]
            raise CurateError(f"there is no file {path}. {suggestion(path.name, choices)}")
        return Path(reference).name, {"default": read_template(path)}
    if not tokenizer:
        return None
    files, definition = tokenizer
    if "default" not in definition.templates:
        raise CurateError(
            f"{files.name} has no template of its own. Set `chat_template: think`, or name a "
            ".jinja file."
        )
    return f"{files.name} (its own)", definition.templates


def _plan_source(
    name: str, recipe: Recipe, matches: list[Match], draft: Draft, scale: float
) -> PlannedSource:
    spec = recipe.sources[name]
    folder = draft.folder_of("sources")
    files = source_files(_reading(spec, folder), matches, folder)
    check_columns(files)
    revisions = {
        m.origin: m.repository.commit if m.repository else None for m in matches if m.origin
    }
    columns, expressions = files[0].reading.added, spec.expressions(recipe.splits)
    scope = Scope(recipe.screens).adding(columns)
    scope = scope.open_to(*expressions) if spec.steps or recipe.steps else scope
    try:
        scope.check_key(recipe.splits.key if recipe.splits else "doc_id")
    except ValueError as error:
        raise CurateError(f"splits.key: {error}") from None
    scores = [s for s in recipe.screens if scope.names_any([score_column(s)], expressions)]
    whole_pool = bool(scores) or scope.names_any(MEASURED_COLUMNS, expressions)
    budget, steps = recipe.budget_of(name), _plan_steps(spec.steps, name, draft)
    budget = budget and budget.scaled(scale)
    return PlannedSource(name, spec, budget, files, revisions, whole_pool, scores, steps, columns)


def _plan_steps(steps: list[Step], owner: str | None, draft: Draft) -> list[PlannedStep]:
    at = ("sources", owner, "steps") if owner else ("steps",)
    planned = []
    for index, step in enumerate(steps):
        with draft.checking(*at, index):
            file = hook_file(step.python, draft.folder_of(at[0])) if step.python else None
            sha256 = file_digest(file) if file else None
            planned.append(PlannedStep(step, owner, index + 1, file, sha256))
    return planned


def _reading(spec: Source, folder: Path) -> Reading:
    named = spec.columns.model_dump(exclude_none=True) if spec.columns else {}
    columns = Layout(**{part: tuple(listed(paths)) for part, paths in named.items()})
    tools = read_tools(folder / Path(spec.tools).expanduser()) if spec.tools else None
    return Reading(columns, spec.carry, tools, spec.tool_tags, _steps(spec))


def _steps(spec: Source) -> Steps:
    if not (asked := spec.redact):
        return Steps(score=spec.score)
    from curate.redaction.ollama import find_ollama  # slow to import

    ollama = find_ollama(asked.ollama, asked.model) if asked.ollama or asked.model else None
    if (asked.ollama or asked.model) and not ollama:
        raise CurateError(
            "`redact` names a model that does not answer. Start Ollama, or remove the key."
        )
    return Steps(Policy.of(asked.level, asked.remove, asked.keep), ollama, spec.score)
