"""Every exported count is the one that transformers gives."""

import json

import pytest
from support.oracle import assert_counts_match, trl_template
from support.rows import LOOK_UP, assistant, call, chat, result, row, system, tool_chat, user
from support.tokenizers import SMOL, write_small_tokenizer

from curate.tokens.counter import Counter, Tokens

TWO_EXCHANGES = row(user("One?"), assistant("1", "First thought."), user("Two?"), assistant("2"))
PARALLEL_CALLS = row(
    user(),
    assistant("", tool_calls=[call({"city": "Oslo"}), call({"city": "Rome"}, id="call_2")]),
    result(),
    result("Hot.", id="call_2"),
    assistant(),
    tools=[LOOK_UP],
)
ROWS = [
    chat(),
    chat("No trace?", reasoning=None),
    chat("Wie groß ist 水?", "  Ärger 🙂 e\u0301 \u2028 नमस्ते\n", "\n\nÜber 12345.678 \t x  "),
    chat("New letters?", "a\U00010940b \u088f1 x\ua7cey", "\U000323b0z"),
    chat("Code?", "def f():\n    return  1\r\n", "```python\nprint('it's')\n```"),
    row(system("Be brief."), user(), assistant()),
    tool_chat({"city": "Tromsø", "days": [1, 2.5], "deep": {"a": None, "b": True}}),
    TWO_EXCHANGES,
    PARALLEL_CALLS,
]
BOS = {"bos_token": "<|begin_of_text|>"}  # Llama 3 needs one, and SmolLM3 names none
FAMILIES = ["nemotron_3_super", "qwen3", "qwen3_5_think", "gptoss", "glm4moe", "llama3", "llama3_1"]


@pytest.mark.parametrize("name", [name + kind for name in FAMILIES for kind in ("", "_training")])
def test_real_templates(project, name):
    template = {"chat_template": str(trl_template(name)), "template_options": BOS}
    outcomes = project.run(ROWS, tokenizer=SMOL, **template)
    takes_one_call = name.startswith(("gptoss", "llama3_1"))
    errors = [6, 8] if name in ("llama3", "llama3_training") else [8] if takes_one_call else []
    assert outcomes == ["template_error" if at in errors else "selected" for at in range(len(ROWS))]
    assert_counts_match(project.exported(), project.out, SMOL, **BOS)


@pytest.mark.parametrize("template", ["think", None])
def test_the_built_in_template_and_the_tokenizers_own(project, template):
    outcomes = project.run(ROWS, tokenizer=SMOL, chat_template=template)
    calls = "selected" if template else "template_error"  # SmolLM3's own prints none
    assert outcomes == ["selected"] * 6 + [calls, "selected", calls]
    assert_counts_match(project.exported(), project.out, SMOL)


@pytest.mark.parametrize(
    "name",
    [
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "openai-community/gpt2",
        "google-bert/bert-base-uncased",
        "google-t5/t5-small",
        "FacebookAI/roberta-base",
    ],
)
def test_hub_tokenizers_of_every_kind(project, name):
    assert set(project.run(ROWS, tokenizer=name)) == {"selected"}
    assert_counts_match(project.exported(), project.out, name)


@pytest.mark.parametrize("kind", ["Qwen2", "Qwen3_5", "GPTNeoX", "Cohere", "Llama", "Gemma"])
def test_classes_that_transformers_rebuilds(project, kind):
    folder = write_small_tokenizer(
        project.folder / kind,
        is_byte_level=kind not in ("Llama", "Gemma"),
        tokenizer_class=f"{kind}Tokenizer",
    )
    assert set(project.run(ROWS, tokenizer=str(folder))) == {"selected"}
    assert_counts_match(project.exported(), project.out, folder)


def test_a_fast_counter_that_miscounts_is_set_aside(project, monkeypatch):
    def miscount(counter, text, spans):
        return Tokens([1], [(0, 1)]) if counter._fast else None

    monkeypatch.setattr(Counter, "_encode_fast", miscount)
    project.run(ROWS)
    assert_counts_match(project.exported(), project.out, project.tokenizer)


def test_a_template_that_drops_a_call_is_a_template_error(project):
    outcomes = project.run([chat(), PARALLEL_CALLS], chat_template=str(trl_template("gptoss")))
    assert outcomes == ["selected", "template_error"]
    assert project.column("detail")[1] == "the template prints 1 of 2 tool calls"


def test_a_template_that_raises_gives_its_message_and_no_count(project):
    text = "{{ raise_exception('no!') if messages[0].content == 'Bad?' else messages }}"
    (project.folder / "t.jinja").write_text(text)
    assert project.run([chat(), chat("Bad?")], chat_template="t.jinja")[1] == "template_error"
    assert (project.column("detail")[1], project.column("n_tokens")[1]) == ("no!", None)


def test_templates_run_in_a_sandbox(project):
    (project.folder / "t.jinja").write_text("{{ messages.__class__.__mro__[1].__subclasses__() }}")
    project.write([chat()])
    assert "unsafe" in project.recipe(chat_template="t.jinja").refusal()


def test_without_markers_the_trained_count_is_null_and_the_build_says_why(project):
    project.write([chat()])
    manifest = project.recipe(chat_template=str(trl_template("qwen3"))).build().manifest
    assert project.exported()[0]["n_trained_tokens"] is None
    assert any("no `{% generation %}` markers" in note for note in manifest.notes)


def test_blanked_reasoning_is_reported_and_stops_a_recipe_that_requires_it(project):
    keys = {"chat_template": str(trl_template("nemotron_3_super_training"))}
    project.write([TWO_EXCHANGES])
    [note] = project.recipe(**keys).build().manifest.notes
    assert "14 of 23 characters" in note
    assert "truncate_history_thinking: false" in note

    keys["rules"] = {"require_reasoning": True}
    assert note in project.recipe(**keys).refusal()
    options = {"truncate_history_thinking": False}
    assert project.recipe(**keys, template_options=options).build().manifest.notes == []
    assert_counts_match(project.exported(), project.out, project.tokenizer, **options)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("llama3_1", "prints no reasoning"),
        ("llama3", "'bos_token' is undefined"),
        ("gptoss", 'itself prints "ChatGPT"'),
    ],
)
def test_light_refuses_a_template_that_would_spoil_it_before_scanning(project, name, cause):
    project.write([chat()])
    project.recipe(extends="light", judge="none", chat_template=str(trl_template(name)))
    assert cause in project.refusal()
    assert not project.work.exists()


def test_the_workspace_pins_the_date_that_a_template_prints(project):
    (project.folder / "t.jinja").write_text("{{ strftime_now('%Y') }}{{ messages }}")
    project.run([chat()], chat_template="t.jinja")
    state = project.work / "curate.json"
    state.write_text(json.dumps(json.loads(state.read_text()) | {"template_date": "2020-02-02"}))
    assert str(project.build().manifest.chat_template.date) == "2020-02-02"


def test_a_later_system_message_that_the_template_drops_is_an_error(project):
    late = row(user(), assistant(), system("Now in French."), user("Again?"), assistant())
    template = str(trl_template("gptoss_training"))
    assert project.run([chat(), late], chat_template=template) == ["selected", "template_error"]
    assert project.run([chat(), late]) == ["selected", "selected"]
