"""Made-up tasks with right answers: for scenarios, and for logs to try the command on."""

import random
from collections.abc import Iterator
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from jinja2 import Environment, StrictUndefined, Template
from ruamel.yaml import YAML

from curate.traces.scenarios import Scenario, scenario_of

MAX_SCENARIOS = 100_000
_FOLLOW_UP_SHARE = 0.3


class _Exchange(msgspec.Struct):
    prompt: str
    reasoning: str
    answer: str
    command: str | None = None
    output: str = ""
    exit_code: int = 0


class _Task(NamedTuple):
    category: str
    first: _Exchange
    follow_up: _Exchange


def scenarios(number: int) -> list[Scenario]:
    """All different, with the categories in turn for as long as each has new prompts."""
    found: dict[str, Scenario] = {}
    tasks = _tasks(seed=0)
    while len(found) < number:
        category, first, follow_up = next(tasks)
        prompts = [first.prompt, *[follow_up.prompt] * (category == "multi_turn")]
        source, n_calls = f"generated-{len(found) + 1}", int(bool(first.command))
        found.setdefault(
            first.prompt, scenario_of(prompts, 0, source, n_calls=n_calls, category=category)
        )
    return list(found.values())


def write_logs(path: Path, number: int, *, multi_turn: bool, seed: int = 0) -> None:
    """In the layout of `hermes sessions export`."""
    longer = set(
        random.Random(seed).sample(range(number), round(number * _FOLLOW_UP_SHARE * multi_turn))
    )
    with path.open("wb") as file:
        for at, task in zip(range(number), _tasks(seed), strict=False):
            exchanges = [task.first, *[task.follow_up] * (at in longer)]
            session = {
                "id": f"mock-{at + 1:06}",
                "parent_session_id": None,
                "started_at": at,
                "category": task.category,
                "system_prompt": "You are a helpful assistant with a terminal.",
                "messages": [
                    m for turn, each in enumerate(exchanges) for m in _messages(each, turn)
                ],
            }
            file.write(msgspec.json.encode(session) + b"\n")


def _messages(exchange: _Exchange, turn: int) -> list[dict[str, Any]]:
    prompt = {"role": "user", "content": exchange.prompt}
    thought = {"role": "assistant", "reasoning": exchange.reasoning}
    if not exchange.command:
        return [prompt, thought | {"content": exchange.answer}]
    arguments = _json({"command": exchange.command})
    call = {
        "id": f"call_{turn}",
        "type": "function",
        "function": {"name": "terminal", "arguments": arguments},
    }
    output = _json({"output": exchange.output, "exit_code": exchange.exit_code})
    return [
        prompt,
        {**thought, "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call["id"], "content": output},
        {"role": "assistant", "content": exchange.answer},
    ]


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _tasks(seed: int) -> Iterator[_Task]:
    draw, templates = random.Random(seed), _templates()
    categories = list(templates["tasks"])
    for at in count():
        category = categories[at % len(categories)]
        slots = {name: draw.choice(choices) for name, choices in templates["slots"].items()}
        slots |= {
            "small": draw.randint(3, 12),
            "medium": draw.randint(13, 99),
            "large": draw.randint(100, 9999),
        }
        first, follow_up = (
            _Exchange(**{key: _filled(text, slots) for key, text in part.items()})
            for part in draw.choice(templates["tasks"][category])
        )
        yield _Task(category, first, follow_up)


def _filled(text: Any, slots: dict[str, Any]) -> Any:
    return _compiled(text).render(slots) if isinstance(text, str) else text


@cache
def _compiled(text: str) -> Template:
    return Environment(undefined=StrictUndefined).from_string(text)


@cache
def _templates() -> Any:
    return YAML(typ="safe").load(Path(__file__).with_name("tasks.yaml"))
