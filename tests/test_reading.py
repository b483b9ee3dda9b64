"""Rows come out as they went in, or are accounted for."""

import json
import re

import pytest
from support.rows import (
    LOOK_UP,
    assistant,
    call,
    chat,
    numbered,
    result,
    routed,
    row,
    system,
    tool_chat,
    user,
)

import curate
from curate.recipe.expressions import Scope
from curate.runtime.assets import SQL
from curate.sources.finding.patterns import Finder, Subset


def arguments_of(project):
    return [r["messages"][1]["tool_calls"][0]["function"]["arguments"] for r in project.exported()]


def test_arguments_keep_their_keys_types_and_digits(project):
    written = [
        '{"city": "Oslo", "unit": null}',
        '{"n": 2}',
        '{"x": 1}',
        '{"x": "one"}',
        '{"x": 2.5}',
        '{"day": "2031-04-05"}',
        '{"z": 0.3, "a": 0.30, "big": 123456789012345678901234567890, "e": 1e5}',
    ]
    project.run([json.dumps(tool_chat("?")).replace('"?"', text).encode() for text in written])
    assert arguments_of(project) == written


def test_arguments_as_object_or_text_are_one_document(project):
    rows = [tool_chat({"city": "Oslo"}), tool_chat('{"city":"Oslo"}'), tool_chat("{oops")]
    assert project.run(rows) == ["selected", "duplicate", "bad_tool_call"]


def test_tool_calls_as_one_json_string_are_one_call_each(project):
    calls = json.dumps([call({"city": "Oslo"}), call({"city": "Bergen"}, id="call_2")])
    asking = assistant(None, tool_calls=calls)
    project.run([row(user(), asking, result(), result(id="call_2"), assistant(), tools=[LOOK_UP])])
    [exported] = project.exported()
    assert [c["id"] for c in exported["messages"][1]["tool_calls"]] == ["call_1", "call_2"]
    assert exported["messages"][1]["content"] == ""


def test_text_stays_text(project):
    parts = [{"type": "text", "text": "Two "}, {"type": "text", "text": "parts"}]
    project.run([chat("42", answer="null"), chat(parts, answer="2031-04-05")])
    texts = [[m["content"] for m in r["messages"]] for r in project.exported()]
    assert texts == [["42", "null"], ["Two parts", "2031-04-05"]]


def test_an_image_is_named_and_not_dropped_silently(project):
    picture = [{"type": "image_url", "image_url": {"url": "a.png"}}]
    assert project.run([chat(), chat(picture)]) == ["selected", "unsupported_content"]


def test_a_cut_off_line_is_unreadable_with_its_place_and_cause(project):
    project.run([chat("One?"), b'{"messages": [{"ro\0\0\0', b"", chat("Two?")])
    rows = project.query("select source_file, source_row, outcome, detail from documents")
    assert sorted(r[:3] for r in rows) == [
        ("data.jsonl", 1, "selected"),
        ("data.jsonl", 2, "unreadable"),
        ("data.jsonl", 4, "selected"),
    ]
    assert "invalid JSON at character 19" in sorted(rows)[1][3]


@pytest.mark.parametrize(
    "bad",
    [
        chat("ok \ud83d"),
        tool_chat({"city": "ok \ud83d"}),
        b"[1, 2]",
        b'{"messages": "text"}',
        b'{"messages": [{"role": "narrator", "content": "x"}]}',
        b'{"messages": [{"role": "user", "content": "caf\xe9"}]}',
        b'{"messages": ' + b"[" * 100_000,
    ],
    ids=["surrogate", "surrogate in call", "list", "no list", "role", "latin-1", "nesting"],
)
def test_a_bad_record_costs_only_itself(project, bad):
    assert project.run([chat(), bad]) == ["selected", "unreadable"]


def test_too_many_unreadable_rows_stop_the_build(project):
    project.write([*numbered(20), *[b"{"] * 11])
    message = project.recipe().refusal()
    assert "11 of 31 rows in data.jsonl" in message
    assert "data.jsonl:21" in message
    assert project.column("outcome").count("unreadable") == 11
    assert project.recipe(rules={"max_unreadable_share": 0.5}).build().manifest.n_documents == 20


@pytest.mark.parametrize(
    "message",
    [
        {"content": "4", "reasoning_content": "Add."},
        {"content": "4", "reasoning": "Add."},
        {"content": "4", "thinking": "Add."},
        {"content": "<think>\nAdd.\n</think>\n\n4"},
        {"content": "Add.</think>4"},
        {"content": "<think>Add.</think>4", "reasoning_content": "Add."},
    ],
)
def test_reasoning_is_found_in_a_field_or_in_tags(project, message):
    project.run([row(user("Is <think> a tag?"), {"role": "assistant", **message})])
    question, answer = project.exported()[0]["messages"]
    assert question["content"] == "Is <think> a tag?"
    assert (answer["reasoning_content"], answer["content"]) == ("Add.", "4")


def test_flat_columns_give_the_same_document_as_messages(project):
    project.write([{"q": "What is 2 + 2?", "t": "Add them.", "a": "It is 4."}], "flat.jsonl")
    columns = {"prompt": "q", "reasoning": "t", "answer": "a"}
    sources = {
        "a": {"path": "flat.jsonl", "budget": "all", "columns": columns},
        "b": {"path": "data.jsonl", "budget": "all"},
    }
    outcomes = project.run([chat(), chat("Another?")], sources=sources)
    assert outcomes == ["selected", "duplicate", "selected"]


def test_a_wrong_column_is_named_with_a_suggestion(project):
    project.write([{"question": "?", "output": "!"}])
    message = project.recipe({"columns": {"prompt": "questoin", "answer": "output"}}).refusal()
    assert 'no column "questoin". Did you mean "question"?' in message
    project.write([{"q": "?", "a": "!"}])
    assert "no conversation is found in q, a. Name the fields" in project.recipe().refusal()


def test_globs_and_folders_name_files_relative_to_the_recipe(project):
    project.write(numbered(1), "data [1]/x/one.jsonl")
    project.write(numbered(1, start=1), "data [1]/two.jsonl")
    for path in ("data [1]", "**/*.jsonl", ["data [1]/two.jsonl", "data*/**/*.jsonl"]):
        project.recipe({"path": path}).build()
        assert project.column("source_file") == ["data [1]/two.jsonl", "data [1]/x/one.jsonl"]


def test_data_that_a_tool_returns_is_kept_as_json(project):
    outputs = [["1", "2"], [], {"type": "text", "text": "hi", "id": 5}, [{"type": "hotel"}]]
    project.run([tool_chat({}, output=output) for output in outputs])
    assert [json.loads(r["messages"][2]["content"]) for r in project.exported()] == outputs


def test_a_closing_tag_that_is_only_mentioned_stays_in_the_answer(project):
    mentions = ["Use the `</think>` tag.", "Write </think> and then answer."]
    project.run([chat(reasoning=None, answer=text) for text in [*mentions, "Hm. </think>Four."]])
    assert [r["messages"][1]["content"] for r in project.exported()] == [*mentions, "Four."]


def test_no_instruction_beside_the_text_is_lost(project):
    detailed = assistant(reasoning=None, reasoning_details=[{"text": "Add."}])
    rows = [row(user(), detailed, system="Be a pirate."), row(user(), assistant(weight=0))]
    assert project.run(rows) == ["selected", "unsupported_content"]
    prompt, _, answer = project.exported()[0]["messages"]
    assert (prompt["content"], answer["reasoning_content"]) == ("Be a pirate.", "Add.")


def test_an_empty_system_message_makes_no_new_document(project):
    assert project.run([chat(), row(system(" "), user(), assistant())]) == ["selected", "duplicate"]


def test_a_file_that_names_its_traces_otherwise_is_refused(project):
    project.write([{"q": "A?", "thinking": "Hm.", "a": "1"}], "data/1.jsonl")
    project.write([{"q": "B?", "reasoning": "Hm.", "a": "2"}], "data/2.jsonl")
    columns = {"prompt": "q", "reasoning": "thinking", "answer": "a"}
    message = project.recipe({"path": "data", "columns": columns}).refusal()
    assert 'data/2.jsonl has no column "thinking", but "reasoning"' in message


def test_a_folder_holds_no_earlier_export_unless_it_names_one(project, caplog):
    project.write([chat("Old?")])
    project.recipe({"path": "."}).build(out="v1")
    project.write([chat("New?")])
    project.write([chat()], "more.zip")
    assert project.build(out="v2").manifest.n_documents == 1
    assert "not read: " in caplog.text
    project.recipe({"path": "v1/default"}).build()
    assert project.exported()[0]["messages"][0]["content"] == "Old?"


def test_files_that_lie_far_apart_are_named_without_the_folders_above_them(project):
    names = ["home/ann/math/x.jsonl", "mnt/disk/old/code/x.jsonl", "mnt/disk/new/code/y.jsonl"]
    paths = [str(project.write([chat(name)], name)) for name in names]
    project.mix = project.folder / "recipes/mix.yaml"
    project.mix.parent.mkdir()
    project.recipe({"path": paths}).build()
    assert project.column("source_file") == ["code/x.jsonl", "code/y.jsonl", "math/x.jsonl"]
    paths.append(str(project.write([chat()], "mnt/disk/new/code/x.jsonl")))
    project.recipe({"path": paths}).build()
    assert project.column("source_file")[:2] == ["ann/math/x.jsonl", "new/code/x.jsonl"]


def test_any_name_that_a_recipe_may_carry_works_in_every_query(project, judge):
    code = " ".join(re.sub("--.*", "", path.read_text()) for path in SQL.glob("*.sql"))
    names = sorted(filter(Scope(["vea"]).is_free, set(re.findall(r"[a-z_]+", code))))
    assert {"target", "position", "score", "status"} < set(names)
    rows = [each | {"label": "own"} for each in [*routed("P=0.9", "No."), *numbered(9), chat()] * 2]
    source = {"carry": dict.fromkeys(names, "label"), "budget": "12 rows", "max_copies": 2}
    source |= {"strata": ["n_chars > 0"], "steps": [{"sql": "from rows"}]}
    project.run(rows, source, screens=["vea"], judge=judge.url, dedup=1.0, splits={"test": 0.1})
    assert {row[name] for row in project.exported() for name in names} == {"own"}
    assert curate.verify(project.out, tokenizer=project.tokenizer).passed
    assert curate.diff(project.out, project.out)
    assert curate.forecast(project.mix, work=project.work)
    curate.load(work=project.work)
    with curate.open_workspace(project.work) as workspace:
        for table in ("documents", "candidates", "loaded"):
            values = workspace.table(table).select(names).unique().collect().rows()
            assert [set(each) - {None} for each in values if any(each)] == [{"own"}]
        assert all(workspace.table(name).collect().width for name in workspace.tables)
        assert workspace.show("data.jsonl:1").text


def test_a_trainers_copy_of_a_mix_is_not_read_back(project):
    project.write([chat()])
    project.recipe({"path": "."}, system_prompts={"prompts": ["Be careful."]}).build()
    curate.export(project.out, format="trl", out=project.folder / "trl")
    project.write([chat("Other?")], "mine/export.json")
    for path in (".", "**/*.json*"):
        project.recipe({"path": path}).build()
        files = set(project.column("source_file"))
        assert {"data.jsonl", "mine/export.json"} <= files
        assert not any(name.startswith("trl") for name in files)


def test_traces_are_read_only_where_they_are_named_and_then_once(project, caplog):
    def read(path):
        found = Finder(None).match(path, project.folder, Subset()).names
        return [name.removeprefix(f"{project.folder}/all/") for name in found]

    project.write([chat()], "all/raw/data.jsonl")
    options = {"llm_redact": False, "export_scenarios": True, "work": project.work}
    curate.build_traces(input_dir="all", output_dir="all/run", **options)
    assert read("all/run") == read("all/run/*.jsonl") == ["run/data.jsonl"]
    assert read("all/*/data.jsonl") == ["raw/data.jsonl", "run/data.jsonl"]
    assert read("all/run/sharegpt.jsonl") == read("all/run/share*") == ["run/sharegpt.jsonl"]
    assert "is skipped" not in caplog.text

    project.write([chat("Other?")], "all/run/mine.jsonl")
    assert read("all") == read("**/*.jsonl") == ["raw/data.jsonl", "run/mine.jsonl"]
    assert "run/data.jsonl is skipped" in caplog.text
    assert read("all/*/[ms][ih]*.jsonl") == ["run/mine.jsonl"]
    assert "run/sharegpt.jsonl is skipped" in caplog.text
