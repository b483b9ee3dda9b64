"""The recipe's schema. docs/recipes.md describes every key."""

import datetime
import math
import re
from decimal import Decimal
from typing import Annotated, Literal, cast

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, StrictInt, ValidationInfo

from curate.recipe.expressions import Scope
from curate.recipe.fields import Section, Share, Text, Texts
from curate.recipe.judging import Judging

_AMOUNT = re.compile(
    r"((?:\d{1,3}(?:,\d{3})+|\d[\d_]*)(?:\.\d+)?(?:e\+?\d{1,2})?) ?([kmbt]?)", re.IGNORECASE
)
_UNITS = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "t": 10**12}
MAX_TOKENS = 10**15


def _token_amount(value: object, also: str = "") -> int:
    if found := _AMOUNT.fullmatch(str(value).strip()):
        tokens = Decimal(found[1].replace(",", "")) * _UNITS[found[2].lower()]
        if tokens == int(tokens) and 0 < tokens <= MAX_TOKENS:
            return int(tokens)
    raise ValueError(
        f'"{value}" is not a number of tokens. Write a positive whole amount, such as 32000, 500k, '
        f"62.5M or 1B{also}."
    )


def _budget(value: object) -> int | str:
    return "all" if str(value).lower() == "all" else _token_amount(value, also=", or `all`")


def _config_name(name: str) -> str:
    if name.lower() == "default":
        raise ValueError('"default" names the whole mix. Choose another name for this source.')
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}", name):
        raise ValueError(
            f'"{name}" becomes a folder name. Use up to 100 letters, digits, "_" and "-".'
        )
    return name


def _distinct_folders(sources: dict[str, "Source"], info: ValidationInfo) -> dict[str, "Source"]:
    taken = {f"{s}_{kind}" for s in info.data.get("screens", ()) for kind in ("judge", "excluded")}
    if clashes := taken.intersection(map(str.lower, sources)):
        raise ValueError(f'"{min(clashes)}" is the name of a screen\'s config. Choose another.')
    if len({name.lower() for name in sources}) < len(sources):
        raise ValueError("two names differ only in case and would share a folder. Rename one.")
    return sources


def _single_names(names: list[str]) -> list[str]:
    if joined := [name for name in names if "," in name or "\n" in name]:
        raise ValueError(f"{joined[0]!r} would be sought as one name. Write a list: [One, Two].")
    return [name.strip() for name in names if name.strip()]


def _sort_keys(value: object) -> object:
    return ", ".join(map(str, value)) if isinstance(value, list) else value


def _checked_where(where: str, info: ValidationInfo) -> str:
    return cast(Scope, info.context).check_where(where)


def _checked_order(order_by: str, info: ValidationInfo) -> str:
    return cast(Scope, info.context).check_order_by(order_by)


class Columns(Section):
    prompt: Text
    answer: Text
    reasoning: Text | None = None
    system: Text | None = None


class Source(Section):
    path: Annotated[Texts, Field(min_length=1)]
    budget: Annotated[int | Literal["all"], BeforeValidator(_budget)]
    where: Annotated[Text, AfterValidator(_checked_where)] | None = None
    order_by: Annotated[Text, BeforeValidator(_sort_keys), AfterValidator(_checked_order)] = (
        "cot_chars_max"
    )
    columns: Columns | None = None
    preambles: Texts = []

    def budget_tokens(self, scale: float) -> int | None:
        """None stands for `all`."""
        if self.budget == "all":
            return None
        return min(MAX_TOKENS, math.ceil(self.budget * Decimal(str(scale))))


class Rules(Section):
    max_tokens: Annotated[int, BeforeValidator(lambda value: _token_amount(value))] = 32_767
    require_reasoning: bool = False
    forbidden_names: Annotated[Texts, AfterValidator(_single_names)] = []
    max_unreadable_share: Share = 0.05


class SystemPrompts(Section):
    prompts: Annotated[Texts, Field(min_length=1)]
    none_share: Share = 0.0


class Recipe(Judging):
    description: str | None = None
    tokenizer: Text
    chat_template: Text | None = None
    template_options: dict[str, JsonValue] = {}
    template_date: datetime.date | None = None
    seed: StrictInt = 42
    rules: Rules = Rules()
    system_prompts: SystemPrompts | None = None
    sources: Annotated[
        dict[Annotated[str, AfterValidator(_config_name)], Source],
        Field(min_length=1),
        AfterValidator(_distinct_folders),
    ]
