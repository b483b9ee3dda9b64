"""Prompts to run again with another model, by category."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import msgspec

from curate.conversation import Conversation
from curate.output.markdown import as_text
from curate.output_names import SCENARIO_FILES
from curate.runtime.spotter import Spotter

# Of categories with as many different cues, the earlier wins.
_CUES = {
    "multi_turn": "ask me|quiz me|interview me|question me|test me|one question at a time|"
    "twenty questions",
    "coding": "python|javascript|typescript|rust|java|sql|regex|function|class|code|script|bug|"
    "debug|refactor|compile|implement|algorithm|api|commit|tests?|repo|traceback|program|app|module",
    "tool_use": "search|look up|browse|download|fetch|weather|files?|folder|directory|terminal|"
    "command|run|install|calendar|schedule|website|url|status page|disk",
    "creative": "poem|story|haiku|song|lyrics|fiction|novel|character|limerick|screenplay|slogan|"
    "verse|tale",
    "science": "physics|chemistry|chemical|biology|quantum|molecules?|atoms?|cells?|dna|evolution|"
    "gravity|planets?|photosynthesis|climate|experiment|relativity|entropy|vaccines?|black holes?",
    "history": "history|historical|century|empire|war|revolution|ancient|medieval|dynasty|"
    "civili[sz]ation|treaty",
    "business": "business|startup|marketing|revenue|profit|customers?|pricing|investors?|sales|"
    "strategy|market|budget",
    "philosophy": r"philosoph\w+|ethics|ethical|moral\w*|free will|consciousness|meaning of life|"
    r"stoic\w*|kant|justice",
    "reasoning": "prove|proof|puzzle|riddle|logic|probability|calculate|solve|equation|how many|"
    "how long|deduce|step by step|sum|average|remainder",
}
CATEGORIES = (*_CUES, "general")
_WORDS = [(category, cue) for category, cues in _CUES.items() for cue in cues.split("|")]
_NEIGHBOURS, _SHOWN_CHARS = 5, 1000
_SUMMARY = re.compile(
    r"\[CONTEXT (?:COMPACTION|SUMMARY)|This session is being continued|\[Request interrupted|"
    "The conversation history before|The following is a summary of a branch|"
    "Another language model started|Summary of previous"
)


class Scenario(msgspec.Struct):
    scenario: str
    category: str
    complexity: str
    requires_tools: bool
    source_session_id: str
    word_count: int
    is_multi_turn: bool
    turn_count: int
    follow_ups: list[str]
    context: list[str]  # the prompts before it


def scenario_of(
    prompts: Sequence[str], at: int, source: str, *, n_calls: int, category: str | None = None
) -> Scenario:
    prompt = prompts[at]
    n_words = len(prompt.split())
    effort = (n_words > 25) + (n_words > 100) + (n_calls > 0) + (n_calls > 5) + (len(prompts) > 2)
    return Scenario(
        scenario=prompt,
        category=category or _category(prompt, uses_tools=n_calls > 0, is_follow_up=at > 0),
        complexity=("low", "medium", "medium", "high")[min(3, effort)],
        requires_tools=n_calls > 0,
        source_session_id=source,
        word_count=n_words,
        is_multi_turn=len(prompts) > 1,
        turn_count=len(prompts),
        follow_ups=[_shortened(each) for each in prompts[at + 1 : at + 1 + _NEIGHBOURS]],
        context=[_shortened(each) for each in prompts[max(0, at - _NEIGHBOURS) : at]],
    )


def scenarios_in(conversation: Conversation, trace_id: str) -> Iterator[Scenario]:
    prompts: list[str] = []
    n_calls: Counter[int] = Counter()
    for message in conversation.messages:
        text = message.content
        if message.role == "user" and text.strip() and not _SUMMARY.match(text):
            prompts.append(text)
        n_calls[len(prompts) - 1] += len(message.tool_calls or ())
    return (scenario_of(prompts, at, trace_id, n_calls=n_calls[at]) for at in range(len(prompts)))


def write_scenarios(scenarios: list[Scenario], folder: Path) -> None:
    (folder / SCENARIO_FILES[0]).write_bytes(msgspec.json.Encoder().encode_lines(scenarios))
    lines = ["# Scenarios"]
    for category in CATEGORIES:
        if group := [each for each in scenarios if each.category == category]:
            lines += ["", f"## {category} ({len(group):,})", ""]
        for each in group:
            marks = [each.complexity, *["tools"] * each.requires_tools]
            marks += [f"{each.turn_count} turns"] * each.is_multi_turn
            lines.append(f"- **{', '.join(marks)}:** {as_text(_shortened(each.scenario))}")
    (folder / SCENARIO_FILES[1]).write_text("\n".join(lines) + "\n", encoding="utf-8")


def _shortened(prompt: str) -> str:
    return prompt if len(prompt) <= _SHOWN_CHARS else f"{prompt[:_SHOWN_CHARS]}…"


def _category(prompt: str, *, uses_tools: bool, is_follow_up: bool) -> str:
    cues = Counter(
        _WORDS[index][0] for index in {i for i, _ in _spotter().hits(prompt[:2000].encode())}
    )
    if cues["multi_turn"]:
        return "multi_turn"
    if cues:
        return max(_CUES, key=lambda category: cues[category])
    return "multi_turn" if is_follow_up else "tool_use" if uses_tools else "general"


@cache
def _spotter() -> Spotter:
    return Spotter([rf"(?i)\b{cue}\b" for _, cue in _WORDS])
