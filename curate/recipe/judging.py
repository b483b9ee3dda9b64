"""The schema of `screens` and `judge_options`. docs/screens.md and docs/judge.md describe it."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from curate.recipe.built_in_screens import built_in_screen, built_in_screen_names
from curate.recipe.fields import Section, Share, Text, Texts, listed
from curate.runtime.patterns import check_pattern

_GAP = "{example}"
ScreenField = Literal["system", "prompt", "reasoning", "answer", "tool_calls", "tool_results"]


def _none_as_null(value: object) -> object:
    return None if value == "none" else value


def _threshold(value: object) -> object:
    if value is None:
        raise ValueError("is blank. Give a probability such as 0.5, or `none` to exclude nothing.")
    return _none_as_null(value)


def _named_patterns(value: object) -> object:
    """Patterns in a list are their own names."""
    patterns = listed(_none_as_null(value) or [])
    return {str(p): p for p in patterns} if isinstance(patterns, list) else patterns


def _has_a_gap(context: str) -> str:
    if _GAP not in context:
        raise ValueError(f"has no {_GAP}. Put one where the example goes.")
    return context


class Example(Section):
    text: Text
    label: Literal[0, 1]


class Screen(Section):
    rubric: Text
    threshold: Annotated[Share | None, BeforeValidator(_threshold)]
    fields: Annotated[list[ScreenField], BeforeValidator(listed), Field(min_length=1)] = [
        "prompt",
        "reasoning",
        "answer",
    ]
    router: Annotated[
        dict[str, Annotated[Text, AfterValidator(check_pattern)]], BeforeValidator(_named_patterns)
    ] = {}
    read: Literal["all", "hits"] = "all"
    chunk_chars: Annotated[int, Field(ge=100, le=200_000)] = 1800
    overlap_chars: Annotated[int, Field(ge=0)] | None = None
    examples: list[Example] = []
    calibration: list[Example] = []
    calibration_context: Annotated[str, AfterValidator(_has_a_gap)] = _GAP

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.overlap > self.chunk_chars // 2:
            raise ValueError("overlap_chars is more than half of chunk_chars. Lower it.")
        if self.read == "hits" and not self.router:
            raise ValueError("`read: hits` needs a `router`. Add one, or set `read: all`.")
        return self

    def as_calibration_text(self, example: Example) -> str:
        """A judge that will read whole chunks must find the example in one."""
        is_whole = self.read == "all"
        return self.calibration_context.replace(_GAP, example.text) if is_whole else example.text

    @property
    def overlap(self) -> int:
        return min(400, self.chunk_chars // 4) if self.overlap_chars is None else self.overlap_chars

    @property
    def dividing_line(self) -> float:
        """Between the labels 0 and 1, also for a screen that excludes nothing."""
        return 0.5 if self.threshold is None else self.threshold


class JudgeOptions(Section):
    reason_first: bool = False
    max_output_tokens: Annotated[int, Field(ge=1, le=100_000)] = 512
    concurrency: Annotated[int, Field(ge=1, le=255)] = 8
    timeout_seconds: Annotated[float, Field(gt=0, le=86_400)] = 600
    min_recall: Share = 0.8
    min_specificity: Share = 0.8
    max_unanswered_share: Share = 0.25
    gpu_layers: Annotated[int, Field(ge=-1, le=10_000)] = -1
    model: Text | None = None
    retries: Annotated[int, Field(ge=0, le=100)] = 7
    request_options: dict[str, JsonValue] = {}


def screens_by_name(value: Any) -> Any:
    """A list of names is short for a mapping that changes nothing. `false` turns a screen off."""
    names = listed(_none_as_null(value) or [])
    if isinstance(names, list) and all(isinstance(name, str) for name in names):
        return {name: {} for name in names}
    if not isinstance(value, dict):
        return value
    return {
        n: {} if keys in (None, True) else keys for n, keys in value.items() if keys is not False
    }


def _with_built_ins(value: Any) -> Any:
    screens = screens_by_name(value)
    if not isinstance(screens, dict):
        return screens
    known = built_in_screen_names()
    if unknown := [name for name, keys in screens.items() if keys == {} and name not in known]:
        raise ValueError(
            f'"{unknown[0]}" is no built-in screen, and has no rubric. '
            f"Built in: {', '.join(known)}."
        )
    return {
        name: _changed(built_in_screen(name), keys)
        if name in known and isinstance(keys, dict)
        else keys
        for name, keys in screens.items()
    }


def _changed(built_in: dict[str, Any], keys: dict[str, Any]) -> dict[str, Any]:
    """A recipe's patterns join the built-in ones, so that adding one cannot let more through."""
    added = _named_patterns(keys.get("router"))
    joined = {"router": built_in["router"] | added} if added and isinstance(added, dict) else {}
    return built_in | keys | joined


def is_screen_name(name: object) -> bool:
    return bool(re.fullmatch(r"[a-z][a-z0-9_]{0,49}", str(name)))


def _screen_name(name: str) -> str:
    if not is_screen_name(name):
        raise ValueError(
            f'"{name}" becomes part of column names. Use lower-case letters, digits and "_".'
        )
    return name


class Judging(Section):
    """The keys of a recipe that `curate judge` reads too."""

    screens: Annotated[
        dict[Annotated[str, AfterValidator(_screen_name)], Screen], BeforeValidator(_with_built_ins)
    ] = {}
    judge: Annotated[Texts, Field(min_length=1)] = ["none"]
    judge_options: JudgeOptions = JudgeOptions()

    @property
    def has_judge(self) -> bool:
        return bool(self.screens) and self.judge[0].lower() != "none"
