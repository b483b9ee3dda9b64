"""One conversation is one document, whichever dialect it is written in."""

import json

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from support.dialects import DIALECTS, can_hold
from support.logs import LOGS
from support.oracle import trl_template
from support.project import read_config
from support.rows import LOOK_UP, assistant, call, chat, result, row, system, tool_chat, user
from transformers.utils.chat_template_utils import render_jinja_template

from curate.sources.dialects.turns import Turns
from curate.sources.reading import Reading

WORDS = st.text("ab é中\"\\{}<>'\n", max_size=10).map("w{}w".format)
ARGUMENTS = st.dictionaries(WORDS, WORDS | st.integers() | st.none() | st.just(0.3), max_size=2)
TAGGED = '<tool_call>\n{"name": "look_up", "arguments": {"city": "Oslo"}}\n</tool_call>'


@st.composite
def conversations(draw):
    messages = [system(draw(WORDS))] if draw(st.booleans()) else []
    uses_tools = draw(st.booleans())
    for _ in range(draw(st.integers(1, 2))):
        messages.append(user(draw(WORDS)))
        for _ in range(draw(st.integers(0, 2 * uses_tools))):
            ids = [f"id{len(messages)}_{n}" for n in range(draw(st.integers(1, 2)))]
            calls = [call(draw(ARGUMENTS), id=id) for id in ids]
            text, trace = draw(WORDS | st.just("")), draw(WORDS | st.none())
            messages.append(assistant(text, trace, tool_calls=calls))
            messages += [result(draw(WORDS), id) | {"name": "look_up"} for id in ids]
        messages.append(assistant(draw(WORDS), draw(WORDS | st.none())))
    return row(*messages, tools=[LOOK_UP] if uses_tools else None)


def measures(project):
    """By source. Naming n_tokens has every source's rows counted."""
    rows = project.query("select source, doc_id, n_tokens, n_trained_tokens from documents")
    return {source: rest for source, *rest in rows}


def source(path, **more):
    return {"path": path, "budget": "all", "where": "n_tokens > 0", **more}


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(conversations())
@example(tool_chat({"code": "</tool_call> and <tool_call>{}"}))
def test_every_dialect_and_the_export_give_the_same_document(project, original):
    project.write([original], "openai.jsonl")
    names = [name for name in DIALECTS if can_hold(name, original)]
    for name in names:
        project.write([DIALECTS[name](original)], f"{name}.jsonl")
    sources = {name: source(f"{name}.jsonl") for name in [*names, "openai"]}
    project.recipe(sources=sources).build(allow_short=True)
    found = measures(project)
    assert found == dict.fromkeys(sources, found["openai"])
    assert found["openai"][1] > 0

    project.recipe(sources={"again": source("out")}).build(out="again")
    assert measures(project) == {"again": found["openai"]}
    [first], [second] = read_config(project.out), read_config(project.folder / "again")
    assert (first["messages"], first["tools"]) == (second["messages"], second["tools"])


@settings(max_examples=5, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(conversations())
def test_every_log_gives_the_same_document(project, tmp_path_factory, original):
    turns = [m for m in original["messages"] if m["role"] != "system"]
    project.write([row(*turns, tools=[LOOK_UP])])
    project.write([LOOK_UP], "tools.json")
    sources = {"openai": source("data.jsonl")}
    for name, write in LOGS.items():
        folder = tmp_path_factory.mktemp(name)
        write(folder, [row(*({k: v for k, v in m.items() if k != "name"} for m in turns))])
        sources[name] = source(str(folder), tools="tools.json")
    project.recipe(sources=sources).build(allow_short=True)
    found = measures(project)
    assert found == dict.fromkeys(sources, found["openai"])


def test_harmony_as_its_real_template_prints_it(project):
    parameters = {
        "type": "object",
        "properties": {
            "city": {"type": "string", "description": "Its name."},
            "days": {"type": "array", "items": {"type": "string"}},
            "unit": {"type": "string", "enum": ["C", "F"], "default": "C"},
        },
        "required": ["city"],
    }
    tool = {"type": "function", "function": LOOK_UP["function"] | {"parameters": parameters}}
    asking = {"role": "assistant", "tool_calls": [call({"city": "Oslo"})]}
    answer = {"role": "assistant", "thinking": "Warm.", "content": "Fine."}
    messages = [system("Be brief."), user(), asking, result({"c": 20}), answer]
    [text], _ = render_jinja_template(
        [messages], tools=[tool], chat_template=trl_template("gptoss").read_text()
    )
    assert project.run([row(*messages, tools=[tool]), {"text": text}]) == ["selected", "duplicate"]


def test_tags_that_are_typed_or_explained_stay_text(project):
    rows = [
        chat(f"<think>Mine.</think> {TAGGED}"),
        chat("<tool_response>Is this one?</tool_response>"),
        chat(answer=f"Write this:\n```\n{TAGGED}\n```"),
        chat(answer=f"Write {TAGGED} and wait."),
    ]
    assert project.run(rows) == ["selected"] * 4
    texts = [[m["content"] for m in r["messages"]] for r in project.exported()]
    assert texts == [[m["content"] for m in r["messages"]] for r in rows]


def test_tool_tags_can_be_kept_as_text(project):
    rows = [chat(), chat(answer=TAGGED), chat(answer="<tool_call>{oops</tool_call>")]
    assert project.run(rows) == ["selected", "undeclared_tool", "bad_tool_call"]
    assert project.run(rows, {"tool_tags": False}) == ["selected"] * 3


def test_a_result_in_a_user_turn_makes_no_second_turn(project):
    original = tool_chat({"city": "Oslo"})
    project.run([DIALECTS[name](original) for name in ("anthropic", "hermes_tags")])
    assert project.column("(n_user_turns, n_tool_calls, n_messages)::varchar") == ["(1, 1, 4)"] * 2
    _, asking, returned, _ = project.exported()[0]["messages"]
    assert (returned["role"], returned["tool_call_id"]) == ("tool", asking["tool_calls"][0]["id"])


def linked(calls, results):
    """Each is a list of ids and names. Gives the id that each result ends up with."""
    turns = Turns()
    turns.reply(calls=turns.calls([{"id": id, "name": name} for id, name in calls]))
    for id, name in results:
        turns.result("", id, name)
    turns.link_calls()
    return [message.tool_call_id for message in turns.messages[1:]]


def test_a_result_without_an_id_takes_the_first_waiting_call_with_its_name():
    calls = [("a", "f"), ("b", "f"), ("c", "g"), ("d", "g"), ("e", "f")]
    results = [(None, None), ("c", None), (None, "g"), (None, "g"), (None, "f"), (None, "f")]
    assert linked(calls, results) == ["a", "c", "d", "b", "e", None]


def test_results_may_come_in_reverse_order():
    calls = [(f"id{n}", f"f{n}") for n in range(5)]
    ids = linked(calls, [(None, name) for _, name in reversed(calls)])
    assert ids == [id for id, _ in reversed(calls)]


REQUEST = {"input": [user()], "instructions": "Be brief.", "tools": [LOOK_UP]}


@pytest.mark.parametrize(
    "written",
    [
        {"request": json.dumps(REQUEST)},
        REQUEST | {"": "7"},
        {"request": "POST /v1"} | {f"request.{key}": value for key, value in REQUEST.items()},
    ],
)
def test_a_logged_request_keeps_its_instructions_and_tools(written):
    read = Reading().of_row(written | {"response": {"output": [assistant()]}})
    expected = Reading().of_row(row(system("Be brief."), user(), assistant(), tools=[LOOK_UP]))
    assert read.conversation == expected.conversation


@pytest.mark.parametrize("as_text", [json.dumps, lambda value: value])
def test_a_logged_reply_may_be_anthropics_or_plain_text_but_no_error(project, as_text):
    blocks = [{"type": "text", "text": "It is 4."}]
    replies = [as_text({"role": "assistant", "content": blocks}), "It is 4."]
    replies.append(as_text({"error": {"message": "Slow down."}}))
    rows = [{"request": as_text(row(user())), "response": reply} for reply in replies]
    outcomes = project.run([row(user(), assistant("It is 4.", None)), *rows])
    assert outcomes[:3] == ["selected", "duplicate", "duplicate"]
    assert outcomes[3] in ("no_answer", "unreadable")


def test_an_unclosed_think_is_reasoning_without_an_answer(project):
    assert project.run([chat(), chat(reasoning=None, answer="<think>Hm")])[1] == "no_answer"
    assert project.column("cot_chars_total")[1] == 2


def test_null_content_drops_a_user_turn_and_renders_empty_beside_a_call(project):
    assert project.run([chat(None), tool_chat({})]) == ["empty_user_turn", "selected"]
    assert project.exported()[0]["messages"][1]["content"] == ""


def test_roles_and_keys_may_be_in_any_case(project):
    turns = [{"from": "Human", "value": "Q?"}, {"from": "GPT", "value": "A."}]
    keys = [{"Role": "USER", "Content": "Q?"}, {"Role": "Assistant", "Content": "A."}]
    rows = [{"conversations": turns}, {"Messages": keys}, {"Question": "Q?", "Answer": "A."}]
    assert project.run(rows) == ["selected", "duplicate", "duplicate"]


@pytest.mark.parametrize(
    "lossy",
    [
        chat() | {"images": ["a.png"]},
        chat([{"text": "This?"}, {"inlineData": {"data": "AAAA"}}]),
        tool_chat({}, output=[{"type": "document", "source": {}}]),
        chat([{"type": "document", "source": {}}]),
        tool_chat({}, output=[{"type": "image", "source": {}}]),
        {"input": "Q?", "output": [{"type": "web_search_call", "action": {}}]},
    ],
)
def test_content_that_cannot_be_kept_has_an_outcome(project, lossy):
    assert project.run([chat("Plain?"), lossy]) == ["selected", "unsupported_content"]


def test_an_answer_that_is_json_stays_text(project):
    answer = json.dumps([user("Write a chat."), assistant()])
    project.run([{"prompt": "Write a chat as JSON.", "completion": answer, "reasoning": "on"}])
    reply = project.exported()[0]["messages"][1]
    assert (reply["content"], reply["reasoning_content"]) == (answer, None)


@pytest.mark.parametrize(
    "record, lines",
    [
        (
            {"problem": "Q?", "solution": "Long.", "answer": "4"},
            ["{prompt: problem, answer: solution}", "{prompt: problem, answer: answer}"],
        ),
        (
            {"instruction": "Be brief.", "question": "Q?", "output": "A."},
            [
                "{prompt: [instruction, question], answer: output}",
                "{prompt: instruction, answer: output}",
            ],
        ),
        (
            {"chosen": chat()["messages"], "rejected": chat(answer="5")["messages"]},
            ["{messages: chosen}", "{messages: rejected}"],
        ),
        (
            {"question": "Q?", "context": "Text.", "answer": "A."},
            ["{prompt: [question, context], answer: answer}", "{prompt: question, answer: answer}"],
        ),
    ],
)
def test_an_ambiguous_row_names_the_lines_that_settle_it(project, record, lines):
    project.write([record])
    message, ids = project.recipe().refusal(), set()
    for line in lines:
        assert f"`columns: {line}`" in message
        project.recipe({"columns": "LINE"})
        project.mix.write_text(project.mix.read_text().replace('"LINE"', line))
        project.build()
        ids |= {*project.column("doc_id")}
    assert len(ids) == 2


def test_messages_win_over_a_rival_but_say_so(project, caplog):
    assert project.run([chat() | {"instruction": "Other?", "output": "Other."}]) == ["selected"]
    assert "`columns: {prompt: instruction, answer: output}`" in caplog.text


def test_any_nested_field_can_be_mapped(project):
    meta = json.dumps({"steps": [{"why": "Add them."}]})
    record = {"a.b": "What is 2 + 2?", "meta": meta, "out": {"texts": ["No.", "It is 4."]}}
    columns = {"prompt": "a.b", "reasoning": "meta.steps.0.why", "answer": "out.texts[-1]"}
    project.run([chat()])
    expected = project.column("doc_id")
    project.run([record], {"columns": columns})
    assert project.column("doc_id") == expected


def test_carried_columns_keep_their_values_in_sql_and_the_export(project):
    extras = [
        {
            "reward": 1,
            "info": {"id": "007"},
            "position": [1, {"a": 0.30}],
            "ok": True,
            "big": 2**70,
        },
        {"reward": 0.5, "info": {"id": "8"}, "position": None, "ok": False, "big": 1},
        {"reward": 0},
    ]
    rows = [chat(f"{n}?") | extra for n, extra in enumerate(extras)]
    carry = ["reward", "info.id", "position", "ok", "big"]
    outcomes = project.run(rows, {"carry": carry, "where": "reward > 0.2", "order_by": "position"})
    assert outcomes == ["selected", "selected", "filtered"]
    expected = [(1.0, "007", '[1,{"a":0.3}]', True, str(2**70)), (0.5, "8", None, False, "1")]
    names = [path.rpartition(".")[2] for path in carry]
    assert [tuple(map(r.get, names)) for r in project.exported("default")] == expected
    assert project.query(f"select {', '.join(names)} from documents where reward > 0") == expected


def test_numbers_carried_from_csv_are_numbers(project):
    (project.folder / "a.csv").write_text("prompt,completion,score,zip\nA,1,0.50,01\nB,2,,10\n")
    project.recipe({"path": "a.csv", "carry": ["score", "zip"]}).build()
    assert [(r["score"], r["zip"]) for r in project.exported()] == [(0.5, "01"), (None, "10")]


def test_a_carried_column_must_exist_and_have_a_free_name(project):
    project.write([chat() | {"source": "web", "reward": 1}])
    assert "{own_source: source}" in project.recipe({"carry": ["source"]}).refusal()
    assert 'Did you mean "reward"?' in project.recipe({"carry": ["rewrad"]}).refusal()
    assert "needs `carry`" in project.recipe({"where": "reward > 0"}).refusal()


def test_a_carried_name_does_not_disturb_the_export(project):
    rows = [chat(f"{n}?", "Hm" * n) | {"position": -n, "unset": None} for n in range(1, 5)]
    project.run(rows, {"carry": ["position", "unset"], "where": "unset is null or unset > 0.5"})
    for shipped in project.exported() + project.exported("default"):
        assert shipped["messages"][0]["content"] == f"{-shipped['position']}?"


@pytest.mark.parametrize(
    "variant",
    [
        row(user(), assistant(type="message", author="gpt", recipient=None)),
        chat() | {"instructions": ["no commas"], "image": "docker/base:1"},
        row(user(), reasoning="Add them.", answer="It is 4."),
        row(user(), choices=[{"message": assistant()}]),
        {"question": "What is 2 + 2?", "reasoning": ["Add them."], "answer": "It is 4."},
        {
            "conversations": {
                "from": ["human", "gpt"],
                "value": ["What is 2 + 2?", "Add them.</think>It is 4."],
            }
        },
        {
            "contents": [
                {"role": "user", "parts": [{"text": "What is 2 + 2?"}]},
                {
                    "role": "model",
                    "parts": [{"text": "Add them.", "thought": True}, {"text": "It is 4."}],
                },
            ]
        },
    ],
)
def test_rarer_spellings_give_the_same_document(project, variant):
    assert project.run([chat(), variant]) == ["selected", "duplicate"]


def test_calls_in_xml_take_their_types_from_the_definition(project):
    parameters = {"properties": {"n": {"type": "integer"}, "city": {"type": "string"}}}
    tool = {"name": "look_up", "parameters": parameters}
    inside = "<parameter=n>\n2\n</parameter>\n<parameter=city>\n7\n</parameter>"
    asking = assistant(
        f"<tool_call>\n<function=look_up>\n{inside}\n</function>\n</tool_call>", "Look it up."
    )
    returned = user("<tool_response>\nSunny.\n</tool_response>")
    turns = [user("Weather?"), asking, returned, assistant("Fine.")]
    other = [*turns[:1], assistant("<tool_call>look_up n=2</tool_call>"), *turns[2:]]
    rows = [tool_chat({"n": 2, "city": "7"}, tool=tool), row(*turns, tools=[tool]), row(*other)]
    assert project.run(rows) == ["selected", "duplicate", "bad_tool_call"]


def test_a_closing_tag_in_code_ends_no_reasoning(project):
    fenced = "It ends so:\n```\n</think>\n```\nDone."
    project.run([chat(reasoning=None, answer=a) for a in (fenced, "<think>A `</think>`.</think>B")])
    assert [r["messages"][1]["content"] for r in project.exported()] == [fenced, "B"]
