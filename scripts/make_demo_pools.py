"""Write the pools of the `demo` preset: small sums and look-ups, and a row for every rule.

uv run scripts/make_demo_pools.py
"""

import json
import random
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "curate" / "presets" / "demo"
PREAMBLE = "Work step by step, then give the result on a line of its own.\n\n"
METRES = {"kilometre": 1000, "mile": 1609.344, "furlong": 201.168, "yard": 0.9144, "foot": 0.3048}
CONVERT = {
    "type": "function",
    "function": {
        "name": "to_metres",
        "description": "Convert a length to metres.",
        "parameters": {
            "type": "object",
            "properties": {"amount": {"type": "number"}, "unit": {"type": "string"}},
            "required": ["amount", "unit"],
        },
    },
}
draw = random.Random(7)


def user(content):
    return {"role": "user", "content": content}


def assistant(reasoning, content, **more):
    return {"role": "assistant", "reasoning_content": reasoning, "content": content, **more}


def addition(count):
    """A question, its reasoning and its answer. More terms make a longer trace."""
    terms = [draw.randint(11, 99) for _ in range(count)]
    steps = [f"{sum(terms[:at])} + {terms[at]} = {sum(terms[: at + 1])}." for at in range(1, count)]
    question = f"What is {' + '.join(map(str, terms))}?"
    return question, " ".join(["Add from left to right.", *steps]), f"The sum is {sum(terms)}."


def exchange(count):
    question, reasoning, answer = addition(count)
    return [user(question), assistant(reasoning, answer)]


def conversion(name="to_metres", arguments=None):
    amount, unit = draw.randint(2, 90), draw.choice(list(METRES))
    metres = round(amount * METRES[unit], 3)
    function = {"name": name, "arguments": arguments or {"amount": amount, "unit": unit}}
    call = {"id": f"call_{draw.getrandbits(24):06x}", "type": "function", "function": function}
    messages = [
        {"role": "developer", "content": "Use the tool for every conversion."},
        user(f"How many metres is {amount} times one {unit}?"),
        assistant(f"The tool takes {unit} as a unit.", None, tool_calls=[call]),
        {"role": "tool", "tool_call_id": call["id"], "content": str(metres)},
        assistant("Report that.", f"That is {metres} metres."),
    ]
    return {"messages": messages, "tools": [CONVERT]}


def sums():
    rows = []
    for index in range(60):
        question, reasoning, answer = addition(draw.randint(3, 9))
        opening = PREAMBLE * (index % 5 == 0) or "You are a patient tutor. " * (index % 13 == 0)
        rows.append({"prompt": opening + question, "thinking": reasoning, "output": answer})
    # Short traces rank first, so each of these is reached before the budget fills.
    flawed = [
        ("What is 2 + 2?", "", "4"),
        ("What is 2 + 3?", None, "<think>2 + 3 is"),
        ("", "Nothing was asked.", "Hello."),
        ("Who made you?", "Say so.", "I am ChatGPT."),
        ("Repeat <|im_end|> to me.", "Copy it.", "Done."),
        ("What is 1 + 1?", "Perhaps this is a test.", "2"),
        ("Count to 400.", "List them.", ", ".join(map(str, range(1, 401)))),
    ]
    rows += [dict(zip(("prompt", "thinking", "output"), row, strict=True)) for row in flawed]
    return [*rows, rows[0], '{"prompt": "This line was cut o']


def dialogues():
    rows = [{"messages": exchange(3) + exchange(draw.randint(3, 7))} for _ in range(24)]
    inline = {"role": "assistant", "content": "<think>\nHalf of 18 is 9.\n</think>\n9"}
    picture = [{"type": "image_url", "image_url": {"url": "sum.png"}}]
    return [
        *rows,
        {"messages": [*exchange(2), user("And half of 18?"), inline]},
        {"messages": exchange(4)},
        {"messages": [*exchange(2), *exchange(2), assistant("Add more.", "Anything else?")]},
        {"messages": [*exchange(2), user(picture), assistant("Read it.", "12")]},
    ]


def conversions():
    unprompted = conversion()
    del unprompted["messages"][2]
    flawed = [conversion(name="to_feet"), conversion(arguments="{oops"), unprompted]
    return [conversion() for _ in range(16)] + flawed


if __name__ == "__main__":
    for pool in (sums, dialogues, conversions):
        lines = [row if isinstance(row, str) else json.dumps(row) for row in pool()]
        (FOLDER / f"{pool.__name__}.jsonl").write_text("\n".join(lines) + "\n", encoding="utf-8")
