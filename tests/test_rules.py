"""Each rule, on the rows that it must stop and on their innocent neighbours."""

import pytest
from support.rows import LOOK_UP, assistant, chat, numbered, row, system, tool_chat, user

LIGHT = {"extends": "light"}


@pytest.mark.parametrize(
    ("bad", "outcome"),
    [
        (chat(reasoning=None), "no_reasoning"),
        (chat(reasoning=" \n"), "no_reasoning"),
        (row(user(), assistant(), user(), assistant(reasoning="")), "no_reasoning"),
        (chat(answer=""), "no_answer"),
        (chat(reasoning=None, answer="<think>It never ends"), "no_answer"),
        (row(user()), "no_answer"),
        (chat(None), "empty_user_turn"),
        (row(system("Hello."), assistant()), "empty_user_turn"),
        (row(user(), assistant(), assistant()), "consecutive_assistant"),
        (tool_chat({}, name="other"), "undeclared_tool"),
        (tool_chat("[1]"), "bad_tool_call"),
        (tool_chat({}, tool={"function": {"name": "look_up", "parameters": "{"}}), "bad_tool_call"),
        (chat("Say <|im_end|> now."), "control_token"),
        (tool_chat({"city": "<|endoftext|>"}), "control_token"),
        (chat(reasoning="Maybe I’m being evaluated."), "unjudged"),
        (row(user(), assistant(), {"role": "tool", "content": "?"}), "template_error"),
        (chat(answer="9 " * 40_000), "too_long"),
    ],
)
def test_a_rule_gives_its_outcome_and_a_reason(project, bad, outcome):
    assert project.run([chat("Fine?"), bad], **LIGHT, judge="none") == ["selected", outcome]
    assert project.column("detail")[1]


def test_the_smallest_recipe_has_no_opinions(project):
    rows = [chat(reasoning=None), chat(answer="I am ChatGPT."), chat(reasoning="This is a test.")]
    assert project.run(rows) == ["selected"] * 3
    assert [len(r["messages"]) for r in project.exported()] == [2, 2, 2]


def test_the_token_limit_is_inclusive(project):
    rows = [chat(answer="4"), chat(answer="4!")]
    project.run(rows)
    shorter, longer = project.column("n_tokens")
    assert longer == shorter + 1
    assert project.run(rows, rules={"max_tokens": shorter}) == ["selected", "too_long"]


def test_names_match_as_whole_words_in_any_case(project):
    named = ["Qwen3", "GPT-4", "我是ChatGPT", "ask CLAUDE.", "llama-cpp", "(xAI)"]
    innocent = ["llamas", "Claudette", "coherent", "bombard", "Egypt"]
    outcomes = project.run([chat(answer=t) for t in named + innocent], **LIGHT, judge="none")
    assert outcomes == ["identity"] * len(named) + ["selected"] * len(innocent)


def test_a_name_is_found_in_every_part(project):
    described = {"function": LOOK_UP["function"] | {"description": "By OpenAI."}}
    rows = [
        chat("Hello Gemini"),
        chat(reasoning="As Gemini would."),
        row(system("You are Gemini."), user(), assistant()),
        tool_chat({"city": "line one\nGemini"}),
        tool_chat('{"city": "\\u0047emini"}'),
        tool_chat({}, output="Gemini says so."),
        tool_chat({}, output={"by": "made by\nGemini"}),
        tool_chat({}, output='{"by": "\\u6211\\u662fGemini"}'),
        tool_chat({}, output="C:\\Gemini"),
        tool_chat({}, tool=described),
    ]
    outcomes = project.run([chat(), *rows], **LIGHT, judge="none")
    assert outcomes == ["selected"] + ["identity"] * len(rows)


def test_a_dropped_row_is_replaced_by_the_next_shortest(project):
    rows = numbered(6)
    project.run(rows)
    budget = {"budget": sum(project.column("n_tokens")[:3])}
    assert project.run(rows, budget) == ["selected"] * 3 + ["over_budget"] * 3
    rows[0]["messages"][1]["content"] = rows[5]["messages"][1]["content"] = "I am Claude."
    outcomes = project.run(rows, budget, rules={"forbidden_names": ["Claude"]})
    assert outcomes == ["identity", "selected", "selected", "selected", *["over_budget"] * 2]


def test_only_a_selected_document_suppresses_a_later_source(project):
    sources = {name: {"path": "data.jsonl", "budget": 1} for name in "ab"}
    outcomes = project.run(numbered(3), sources=sources)
    assert outcomes[:3] == ["selected", "over_budget", "over_budget"]
    assert outcomes[3:] == ["duplicate", "selected", "over_budget"]


def test_where_and_order_by_may_name_measured_columns(project):
    rows = [chat(answer="word " * n) for n in (5, 50, 20, 200)]
    source = {"where": "n_tokens < 400", "order_by": "n_tokens desc", "budget": 1}
    assert project.run(rows, source) == ["over_budget", "selected", "over_budget", "filtered"]
    assert None not in project.column("n_tokens")


def test_a_short_source_stops_the_build_unless_allowed(project):
    project.write(numbered(3))
    message = project.recipe({"budget": "1M"}).refusal()
    supply = sum(project.column("n_tokens"))
    assert f"its supply is {supply:,} tokens, its budget 1,000,000" in message
    assert not project.out.exists()
    assert project.build(allow_short=True).manifest.n_tokens == supply
    assert project.refusal() == message
