"""What scripts/fuzz.py and its checks have found."""

import io
import json
import time
from contextlib import contextmanager, suppress

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.logs import hermes_export, pi
from support.project import json_lines
from support.rows import LOOK_UP, assistant, chat, row, user

from curate.conversion import thrift
from curate.conversion.splicing import footer_of, spliced
from curate.decoding import decode
from curate.errors import CurateError
from curate.recipe.agreement import check_agreement
from curate.recipe.draft import Draft
from curate.recipe.model import Recipe
from curate.redaction.documents import redact_text
from curate.redaction.policy import Policy
from curate.scan.tasks import ScanTask, scan_task
from curate.sources.reader import SourceFile
from curate.sources.reading import Reading, Steps
from curate.sources.record import BadRecord
from curate.tokens.sandbox import Sandbox
from curate.tokens.template import ChatTemplate, Renderer

HALF = "\ud83d"
POLICY = Policy("strict")


@contextmanager
def quickly():
    """These inputs take a tenth of this in linear time, and several times as long otherwise."""
    start = time.process_time()
    yield
    assert time.process_time() - start < 1.5


def source_file(folder, content, name="a.jsonl", **steps):
    (folder / name).write_bytes(content)
    return SourceFile.at(folder / name, name, Reading(steps=Steps(**steps)), is_named=True)


def read(folder, content, name="a.jsonl"):
    return [found for _, found in source_file(folder, content, name).read(None)]


def scan(file):
    scanned = scan_task(ScanTask(0, [(file, None)], file.path.parent))
    return pa.ipc.open_stream(scanned.facts.read_bytes()).read_all().to_pylist()


NAMESPACE = "<|start|>developer<|message|># Tools\n\n## functions\n\nnamespace functions {"
SOLUTION = "<|begin_of_thought|>a<|end_of_thought|><|begin_of_solution|>"
DEFINITIONS = {"type": "developer_content", "tools": {"python": {"name": "python"}}}
LONG_ROWS = {
    "a solution that trails off": lambda: chat(answer=SOLUTION + " " * 100_000),
    "open quotes": lambda: {"text": NAMESPACE + '\\"' * 40_000 + "} // namespace functions"},
    "many conversations": lambda: {f"id{n}": chat() for n in range(5000)},
    "many definitions": lambda: row({"role": "developer", "content": [DEFINITIONS] * 2000}, user()),
    "many results": lambda: row(
        user(),
        assistant('<tool_call>{"name": "f"}</tool_call>'),
        *[user("<tool_response>1</tool_response>")] * 25_000,
    ),
}


@pytest.mark.parametrize("name", LONG_ROWS)
def test_a_row_that_repeats_itself_is_read_in_linear_time(name):
    record = LONG_ROWS[name]()
    with quickly(), suppress(BadRecord):
        Reading().of_row(record)


def test_a_python_set_is_no_argument_since_its_order_varies():
    call = "<tool_call>{'name': 'f', 'arguments': {'a': {'x', 'y'}}}</tool_call>"
    assert "not valid JSON" in Reading().of_row(chat(answer=call)).turns.tool_problem


def test_a_wide_header_is_read_in_linear_time(tmp_path):
    header = ",".join(f"c{n}" for n in range(30_000))
    with quickly(), pytest.raises(CurateError, match='two columns are called "c1"'):
        read(tmp_path, f"{header},c1\n".encode(), "a.csv")


def test_many_sources_are_checked_in_linear_time():
    sources = {f"s{n}": {"path": "a", "budget": "all"} for n in range(4000)}
    draft = Draft("demo", {"sources": sources})
    recipe = draft.validate(Recipe)
    with quickly():
        check_agreement(recipe, draft, counts_trained_tokens=True)
    assert not draft.has_mistakes


def test_a_table_by_columns_keeps_the_rows_that_its_first_column_lacks(tmp_path):
    table = {"id": {"0": 1}, "prompt": {"0": "a", "1": "b"}, "completion": {"0": "c", "1": "d"}}
    documents = read(tmp_path, json.dumps(table).encode(), "a.json")
    assert [document.conversation.messages[-1].content for document in documents] == ["c", "d"]


@pytest.mark.parametrize(
    ("record", "steps"),
    [
        ({HALF: chat()["messages"]}, {}),
        (chat() | {"id": HALF}, {"score": True, "finds_ids": True}),
        (chat() | {"cwd": HALF}, {"redact": POLICY}),
        (chat() | {"display_name": f"Ann {HALF}"}, {"redact": POLICY}),
        (row(user([{"type": "text", HALF: 1}]), assistant()), {"redact": POLICY}),
    ],
)
def test_half_a_character_beside_the_text_does_not_stop_the_scan(tmp_path, record, steps):
    [facts] = scan(source_file(tmp_path, json_lines([record]), **steps))
    assert facts["n_messages"] == 2


def test_a_line_that_is_nested_too_deeply_costs_a_log_only_that_line(tmp_path):
    damaged, session = read(tmp_path, json_lines([*pi(chat(), "s"), b'{"a":' * 5000]))
    assert "nested too deeply" in str(damaged)
    assert len(session.conversation.messages) == 2


@pytest.mark.parametrize("odd", [{"id": {"a": 1}}, {"messages": [1]}])
def test_an_odd_relative_does_not_stop_the_redaction_of_a_session(tmp_path, odd):
    child = hermes_export(chat(), "b") | {"parent_session_id": "a"} | odd
    file = source_file(tmp_path, json_lines([hermes_export(chat(), "a"), child]), redact=POLICY)
    assert [facts["n_messages"] for facts in scan(file)] == [2, None if "messages" in odd else 2]


def test_a_float_groups_messages_into_a_conversation(tmp_path):
    """pandas writes whole numbers so, once one of them is missing."""
    lines = [message | {"chat_id": n} for n in (1.0, 2.0) for message in chat()["messages"]]
    assert [found.session_id for found in read(tmp_path, json_lines(lines))] == ["1.0", "2.0"]


def test_a_float_names_a_session(tmp_path):
    assert read(tmp_path, json_lines(pi(chat(), 1.5)))[0].session_id == "1.5"


def test_a_float_shows_as_it_is_written(tmp_path):
    [refused] = read(tmp_path, json_lines([row({"role": 1.5, "content": "a"})]))
    assert "the role '1.5'" in str(refused)
    ran = {"role": "bashExecution", "command": 1.5, "output": 2.5, "exitCode": 1.0}
    [session] = read(tmp_path, json_lines([*pi(chat(), "s"), {"type": "message", "message": ran}]))
    expected = "Ran `1.5`\n```\n2.5\n```\n\nCommand exited with code 1.0"
    assert session.conversation.messages[-1].content == expected


LONG_TEXTS = {
    "dots after a password": "password=ab" + "." * 60_000 + "x",
    "headers of a key": "Private-Lines: 1\n" * 2000,
}


@pytest.mark.parametrize("name", LONG_TEXTS)
def test_a_text_that_repeats_itself_is_redacted_in_linear_time(name):
    redact_text("Load the rules.", POLICY)
    with quickly():
        assert redact_text(f"{LONG_TEXTS[name]}\nann@corp.io", POLICY).endswith("\n[EMAIL_1]")


DOUBLING_KEYS = "".join(f"? &a{n + 1} [*a{n}, *a{n}]\n: 1\n" for n in range(20))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: !!bool x", "invalid YAML"),
        ('a: !!int ""', "invalid YAML"),
        ("a: !!omap [{a: 1}, {a: 2}]", "invalid YAML"),
        ('a: "\\UFFFFFFFF"', "invalid YAML"),
        ("%YAML 1.3\n---\na: 1", "invalid YAML"),
        ('"\\ud83d": 1', ":1: an escape stands for half"),
        ('seed: 1\ndescription: "\\ud83d"', ":2: an escape stands for half"),
        ("rules: 0x" + "f" * 4000, ":1: the number is too long"),
        ("a: &a0 [a]\n" + DOUBLING_KEYS, ":2: a key is a list"),
        ('"[key]": 1', "unknown key"),
        ("extends: ~no-such-user/a.yaml", "neither a preset nor a file"),
        ("extends: " + "a" * 300, "neither a preset nor a file"),
    ],
    ids=lambda value: value[:20],
)
def test_an_odd_recipe_gets_a_message(tmp_path, text, message):
    (tmp_path / "mix.yaml").write_text(text)
    with pytest.raises(CurateError, match=message):
        draft = Draft(tmp_path / "mix.yaml", {})
        draft.validate(Recipe)
        raise draft.error()


LOOP = "{%% for t in tools %%}%s{%% endfor %%}"
TEMPLATES = [
    "{% for m in messages %}" + LOOP % "a{% else %}{% break %}" + "{% endfor %}",
    "{% if messages[1] %}{% macro m() %}{% endmacro %}{% endif %}" + LOOP % "{{ m is defined }}",
    "{% autoescape messages[1] is defined %}" + LOOP % "{{ t }}" + "{% endautoescape %}",
    "{% set a = messages %}" + LOOP % "{% set a = 1 %}{% block b %}{{ a }}{% endblock %}",
    "{% set t = tools[0] %}{% set t.x %}{{ messages }}{% endset %}" + LOOP % "{{ t.x }}",
    LOOP % "{{ t.x }}{% set t.x %}a{% endset %}",
]


@pytest.mark.parametrize("text", TEMPLATES)
def test_rows_with_the_same_tools_render_as_they_do_alone(text):
    renderer = Renderer(ChatTemplate("own", {"default": text}, {}, None))
    for n_messages in (2, 1):
        conversation = Reading().of_row(row(*[user()] * n_messages, tools=[LOOK_UP])).conversation
        alone = Sandbox(None).from_string(text).render(decode(msgspec.to_builtins(conversation)))
        assert renderer.render(conversation).text == alone


WORDS = pa.table({"word": list("abcd")})


def with_footer(fields=(), old=b"", new=b""):
    """Two row groups. `fields` go into the first one's column, and `new` replaces `old`."""
    pq.write_table(WORDS, file := io.BytesIO(), 2, use_dictionary=False, store_schema=False)
    footer, content = footer_of(file), file.getvalue()
    [column] = footer[4, thrift.LIST].items[0][1, thrift.LIST].items
    column[3, thrift.STRUCT].update(fields)
    ending = thrift.encoded(footer, thrift.STRUCT)
    assert old in ending
    ending = ending.replace(old, new, 1)
    pages = content[: -8 - int.from_bytes(content[-8:-4], "little")]
    file = io.BytesIO(pages + ending + len(ending).to_bytes(4, "little") + b"PAR1")
    file.name = "odd.parquet"
    return file


@pytest.mark.parametrize(
    "old, new",
    [
        (b"\x19\x2c", b"\x19\x20"),  # the schema as a list of no kind
        (b"\x19\x2c", b"\x19\x2a"),  # and of sets
        (b"\x19\x2c", b"\x0b\x04\x00\x09\x04\x2c"),  # a map before it
        (b"\x19\x2c", b"\x05\x02\x04\x19\x2c"),  # the version twice
        (b"\x19\x1c\x1c\0\0\0", b"\x19\x13\x1c\0\0\0"),  # the column's order as a list of bytes
    ],
)
def test_a_footer_that_pyarrow_only_forgives_is_refused(old, new):
    file = with_footer(old=old, new=new)
    assert pq.ParquetFile(file).read() == WORDS
    with pytest.raises(CurateError, match=r"odd\.parquet has a footer that curate did not write"):
        list(spliced([(file, [0])]))


@pytest.mark.parametrize("field", [7, 9], ids=["size", "start"])
@pytest.mark.parametrize("value", [-1, 2**40])
def test_a_column_outside_its_file_is_not_copied(field, value):
    with pytest.raises(CurateError, match="a column lies outside"):
        list(spliced([(with_footer({(field, thrift.I64): value}), [0])]))


@pytest.mark.parametrize("offset", [-1, 20])
def test_a_dictionary_offset_that_pyarrow_ignores_is_ignored(offset):
    joined = b"".join(spliced([(with_footer({(11, thrift.I64): offset}), [1, 0])]))
    assert pq.ParquetFile(io.BytesIO(joined)).read()["word"].to_pylist() == list("cdab")


@pytest.mark.parametrize("content", [b"\x19\xf3\xff\xff\xff\x7f", b"\x16" + b"\xff" * 100])
def test_a_thrift_list_or_number_without_an_end(content):
    with pytest.raises(ValueError, match=r"ends within|over 64 bits"):
        thrift.read(io.BytesIO(content), thrift.STRUCT)
