"""Pydantic's errors, put in a recipe writer's words."""

import fnmatch
from collections.abc import Iterator

from pydantic import ValidationError

from curate.errors import closest, suggestion
from curate.recipe.columns import Columns
from curate.recipe.fields import Section
from curate.recipe.judging import Example, JudgeOptions, Screen
from curate.recipe.model import Cap, Recipe, Rules, Source, Splits, SystemPrompts
from curate.recipe.steps import Dedup, Redact
from curate.recipe.transforms import Benchmark, Step, Table
from curate.recipe.yaml_file import KeyPath

_EXAMPLES = {
    "tokenizer": "tokenizer: HuggingFaceTB/SmolLM3-3B",
    "sources": "sources: {math: {path: math.jsonl, budget: all}}",
    "path": "path: data/*.jsonl",
    "budget": "budget: 200M",
    "rows": "cap: {rows: 2, per: prompt_id}",
    "rubric": "rubric: Give 1 if the answer is rude, and 0 if not.",
    "threshold": "threshold: 0.5`, or `threshold: none",
    "text": "text: Some text",
    "label": "label: 1",
    "prompts": "prompts: [You are an AI assistant.]",
}
_HOMES: dict[str, type[Section]] = {
    "under `rules`": Rules,
    "under a source": Source,
    "under `judge_options`": JudgeOptions,
    "under a screen": Screen,
}
_SECTIONS: dict[str, type[Section]] = {
    "rules": Rules,
    "system_prompts": SystemPrompts,
    "judge_options": JudgeOptions,
    "screens/*": Screen,
    "screens/*/*/*": Example,
    "dedup": Dedup,
    "splits": Splits,
    "steps/*": Step,
    "tables/*": Table,
    "decontaminate/*": Benchmark,
    "sources/*": Source,
    "sources/*/columns": Columns,
    "sources/*/redact": Redact,
    "sources/*/cap": Cap,
    "sources/*/steps/*": Step,
}
_EXPECTED = {
    "model_type": "a mapping of keys to values",
    "dict_type": "a mapping of keys to values",
    "list_type": "a list",
    "string_type": "text, in quotes if need be",
    "string_too_short": "some text",
    "too_short": "at least one entry",
}


def explain(error: ValidationError) -> Iterator[tuple[KeyPath, str, KeyPath]]:
    """For each mistake: the key whose line to give, the message, and the key to show."""
    problems = error.errors()
    misspelt = {
        (*at[:-1], closest(str(at[-1]), _keys_of(at[:-1])))
        for at in (problem["loc"] for problem in problems if problem["type"] == "extra_forbidden")
    }
    for problem in problems:
        at: KeyPath = tuple(part for part in problem["loc"] if part != "[key]") or problem["loc"]
        key, parent = str(at[-1]), at[:-1]
        match problem["type"]:
            case "extra_forbidden":
                yield at, f'unknown key "{key}". {_key_advice(key, parent)}', parent
            case "invalid_key":
                advice = "In braces a comma ends a value, so write a number as 200000 or 200k."
                yield at, f"a key must be a name. {advice}", parent
            case "missing":
                if at not in misspelt:
                    yield at, f'"{key}" is missing. Add it, as in `{_EXAMPLES[key]}`.', parent
            case "value_error":
                yield at, str(problem["ctx"]["error"]), at
            case kind:
                wanted = _EXPECTED.get(kind) or problem["msg"].removeprefix("Input should be ")
                yield at, f"expected {wanted}, but found {problem['input']!r:.60}.", at


def _key_advice(key: str, parent: KeyPath) -> str:
    if not closest(key, _keys_of(parent)):
        for home, section in _HOMES.items():
            if key in section.model_fields:
                return f"It belongs {home}."
    return suggestion(key, _keys_of(parent))


def _keys_of(at: KeyPath) -> list[str]:
    """In `_SECTIONS`, "*" stands for a name or a place in a list."""
    for path, section in _SECTIONS.items():
        if fnmatch.fnmatchcase("/".join(map(str, at)), path) and len(at) == path.count("/") + 1:
            return list(section.model_fields)
    return ["extends", *Recipe.model_fields]
