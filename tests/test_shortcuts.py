"""Each shortcut gives what the long way does."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jinja2 import nodes
from support import oracle
from support.rows import LOOK_UP, assistant, call, chat, row, tool_chat, user

from curate.scan.facts import facts_of
from curate.sources.dialects.plain import PlainRows
from curate.sources.reader import SourceFile
from curate.sources.reading import Reading
from curate.sources.record import Locator, decode_record
from curate.tokens.sandbox import Sandbox
from curate.tokens.tool_loops import wrap_steady_loops

TEXTS = st.sampled_from(
    [
        *(None, "", " ", "Hi é", "<think>a</think>b", "a</think>b", "<|channel|>final<|message|>x"),
        '<tool_call>{"name": "look_up", "arguments": {}}</tool_call>',
        "<tool_response>1</tool_response>",
        f"<tools>{json.dumps(LOOK_UP)}</tools>",
    ]
)
NAMES = st.sampled_from([None, "", "look_up"])
CALLS = [call("{oops"), call({"x": 0.30}, id=None), call('{"a":1}'), {"name": "f"}, {}]
ENTRIES = st.fixed_dictionaries(
    {"role": st.sampled_from(["system", "developer", "user", "assistant", "assistant", "tool"])},
    optional={
        "content": TEXTS,
        "reasoning_content": TEXTS,
        "tool_calls": st.none() | st.lists(st.sampled_from(CALLS), max_size=2),
        "tool_call_id": NAMES,
        "name": NAMES,
    },
)
TOOLS = [None, [], "", "[]", {}, 0, [LOOK_UP], json.dumps([LOOK_UP]), LOOK_UP, [1], "{oops"]
OTHER_KEYS = ["id", "Tools", "system", "images", "output", "reasoning", 'a"b', "é", "other_0"]
OTHER_VALUES = ["a.png", 0.30, None, {"n": [1, 1e30]}, '{"n": 2}']
CARRY = {"a": "id", "b": "id.n", "c": "é", "d": "other_0"}


@settings(max_examples=1500)
@given(
    st.fixed_dictionaries(
        {"messages": st.lists(ENTRIES, max_size=4)}, optional={"tools": st.sampled_from(TOOLS)}
    ),
    st.dictionaries(st.sampled_from(OTHER_KEYS), st.sampled_from(OTHER_VALUES), max_size=1),
)
def test_plain_rows_are_read_as_any_other(record, others):
    line, plain, reading = json.dumps(record | others).encode(), PlainRows(), Reading(carry=CARRY)
    plain.expect(decode_record(line))
    if found := plain.read(line):
        short, long = reading.of_plain_row(*found), reading.of_row(decode_record(line))
        assert short.conversation == long.conversation
        assert facts_of("", Locator(1, 0, 0), short) == facts_of("", Locator(1, 0, 0), long)


def test_the_short_way_is_taken_only_for_rows_with_the_same_keys():
    plain = PlainRows()
    plain.expect(tool_chat({}) | {"uuid": 1})
    assert plain.read(json.dumps(tool_chat({"city": "Oslo"}) | {"uuid": 2}).encode())
    assert not plain.read(json.dumps(chat() | {"system": "Be brief."}).encode())


def test_a_field_of_the_turns_is_carried_from_every_row(tmp_path):
    (path := tmp_path / "a.jsonl").write_text((json.dumps(chat()) + "\n") * 3)
    file = SourceFile.at(path, "a", Reading(carry={"first": "messages[0].role"}), is_named=True)
    assert [document.carried for _, document in file.read(None)] == [{"first": '"user"'}] * 3


LOOP = "{%% for t in tools %%}%s{%% endfor %%}"
LOOPS = {
    LOOP % "{% set f = t.function %}{{ f.name }}{{ loop.index }}{{ eos_token }}": True,
    "{% macro m(x) %}{{ x | tojson }}{% endmacro %}" + LOOP % "{{ m(t) }}": True,
    "{% set tools = tools * messages | length %}" + LOOP % "{{ t.type }}": True,
    LOOP % "{{ messages[0].content }}": False,
    "{% set q = messages[0].content %}"
    + LOOP % "{% if false %}{% set q = 1 %}{% endif %}{{ q }}": (False),
    "{% macro m() %}{{ messages[0].content }}{% endmacro %}" + LOOP % "{{ m() }}": False,
    "{% for m in messages %}" + LOOP % "{{ m.content }}" + "{% endfor %}": False,
    "{% set ns = namespace(n='') %}" + LOOP % "{% set ns.n = t.type %}" + "{{ ns.n }}": False,
    LOOP % "{% generation %}{{ t.type }}{% endgeneration %}": False,
}


@pytest.mark.parametrize(("loop", "is_steady"), LOOPS.items())
def test_a_loop_over_tools_is_reused_only_if_it_reads_nothing_else(project, loop, is_steady):
    wrapped = []
    wrap_steady_loops(Sandbox(None).parse(loop), lambda loop: wrapped.append(loop) or nodes.Break())
    assert bool(wrapped) == is_steady

    text = "{% if tools %}" + loop + "{% endif %}{% for m in messages %}{{ m.content }}{% endfor %}"
    (project.folder / "own.jinja").write_text(text)
    other = {"type": "function", "function": {"name": "another_and_longer_name"}}
    rows = [
        row(*[user("Why? " * n), assistant()] * n, tools=tools)
        for n in (1, 2, 3)
        for tools in ([LOOK_UP], [LOOK_UP, other])
    ]
    project.run(rows, chat_template="own.jinja")
    oracle.assert_counts_match(project.exported(), project.out, project.tokenizer)
