"""`curate diff` between two exports."""

import json
import shutil

import pyarrow.parquet as pq
import pytest
from support.project import read_config
from support.rows import chat, numbered
from support.tampering import Tamperer

import curate


@pytest.fixture
def old(project):
    """Builds A, in a folder whose name is no pattern or parameter."""

    def build(rows, source=None, **keys):
        project.write(rows)
        project.recipe(source, **keys).build(out=project.folder / "old [1] '$side'")
        return project.folder / "old [1] '$side'"

    return build


def listed(project, a):
    """The comparison with the project's export, and each listed row's number and change."""
    path = project.folder / "changes.parquet"
    found = curate.diff(a, project.out, out=path)
    rows = pq.read_table(path).to_pylist()
    assert len(rows) == sum(each.n_documents for each in found.documents)
    return found, sorted((row["source_row"], row["change"], row["reason"]) for row in rows)


def test_a_build_does_not_differ_from_itself(project):
    project.run(numbered(3), screens=["vea"])
    found, rows = listed(project, project.out)
    assert (found.settings, found.files, rows) == ([], [], [])


def test_documents_in_and_out_have_the_other_builds_outcome(project, old):
    rows = numbered(6)
    rows[1] = chat("By OpenAI?", "Think on")
    a = old(rows, {"budget": "3 rows"})
    project.recipe(
        {"budget": "3 rows", "where": "source_row > 1"}, rules={"forbidden_names": ["OpenAI"]}
    ).build()
    found, changes = listed(project, a)
    assert changes == [
        (1, "out", "filtered"),
        (2, "out", "identity"),
        (4, "in", "over_budget"),
        (5, "in", "over_budget"),
    ]
    assert [(each.key, each.a, each.b) for each in found.settings] == [
        ("rules.forbidden_names", [], ["OpenAI"]),
        ("sources.a.where", None, "source_row > 1"),
    ]
    source, whole = found.sources
    assert source.b == whole.b
    assert (source.a.reasoning_median, source.b.reasoning_median) == (8, 14)
    assert source.a.n_tokens == sum(row["n_tokens"] for row in read_config(a))
    net = sum(each.n_tokens_b - each.n_tokens_a for each in found.documents)
    assert net == source.b.n_tokens - source.a.n_tokens


def test_documents_are_followed_by_id_when_the_input_shifts(project, old):
    a = old(numbered(3))
    project.run(numbered(3, start=1))
    found, changes = listed(project, a)
    assert changes == [(1, "out", "not_in_input"), (3, "in", "not_in_input")]
    assert [(file.name, file.change) for file in found.files] == [("data.jsonl", "changed")]


def test_a_rewritten_row_is_one_changed_document(project, old):
    a = old([chat("Colour?"), chat("Size?"), chat("Colour, dropped?")])
    rewrite = "[struct_update(m, content := replace(m.content, 'our', 'or')) for m in messages]"
    project.recipe({"steps": [{"set": {"messages": rewrite}}], "where": "source_row < 3"}).build()
    assert listed(project, a)[1] == [(1, "text", "rewritten"), (3, "out", "filtered")]


def test_moves_between_sources_and_splits_and_repeats(project, old):
    a = old(numbered(8))
    sources = {"b": {"path": "data.jsonl", "budget": "9 rows", "max_copies": 2}}
    project.recipe(sources=sources, splits={"test": 0.5}).build()
    found, _ = listed(project, a)
    n_test = len(pq.read_table(project.out / "default/test-00000-of-00001.parquet"))
    assert [(each.change, each.reason, each.n_documents) for each in found.documents] == [
        ("source", "from a", 8),
        ("split", "train to test", n_test),
        ("copies", "more", 1),
    ]
    assert (found.settings[0].key, found.settings[0].b) == ("sources", ["b"])
    assert [(s.name, bool(s.a), bool(s.b)) for s in found.sources[:2]] == [
        ("b", False, True),
        ("a", True, False),
    ]


def test_prompts_are_compared_by_their_text(project, old):
    rows = [chat("Why?"), chat("Be good. Be fast. How?")]
    a = old(rows, {"preambles": ["Be good. "]}, system_prompts={"prompts": ["One."]})
    project.run(rows, {"preambles": ["Be good. Be fast. "]}, system_prompts={"prompts": ["Two."]})
    assert listed(project, a)[1] == [(1, "text", "system_prompt"), (2, "text", "system_prompt")]


def test_another_template_changes_tokens_and_no_text(project, old):
    a = old([chat()])
    (project.folder / "t.jinja").write_text("{% for m in messages %}{{ m.content }}{% endfor %}")
    project.recipe(chat_template="t.jinja").build()
    assert listed(project, a)[1] == [(1, "tokens", "n_tokens")]


def test_an_export_of_the_last_release_gives_no_reasons(project, old):
    a = old(numbered(3), screens=["vea"])
    project.recipe({"budget": "2 rows"}, screens=["vea"]).build()
    found, changes = listed(Tamperer(project).as_last_release(), a)
    assert changes == [(3, "out", "unknown")]
    assert [each.key for each in found.settings] == ["sources.a.budget"]
    assert "no outcomes.parquet" in found.notes[0]


def test_refusals_lose_nothing(project):
    project.run([chat()])
    theirs = shutil.copy(project.out / "outcomes.parquet", project.folder / "theirs.parquet")
    before = project.files(), theirs.read_bytes()
    for out, cause in [
        (theirs, "no earlier listing"),
        (project.out / "outcomes.parquet", "inside the export"),
        ("changes.csv", "must end in .parquet"),
    ]:
        with pytest.raises(curate.CurateError, match=cause):
            curate.diff(project.out, project.out, out=out)
    assert (project.files(), theirs.read_bytes()) == before
    shutil.rmtree(project.out / "default")
    with pytest.raises(curate.CurateError, match="curate verify"):
        curate.diff(project.out, project.out)


def test_the_command_prints_text_safely_and_json(project, old):
    a = old(numbered(3))
    project.write(numbered(1, start=5), "new\x1b[2J.jsonl")
    project.recipe({"path": "*.jsonl", "budget": "2 rows"}).build()
    shown = project.command("diff", a, project.out).stdout
    assert 'sources.a.budget: "all" -> "2 rows"' in shown
    assert "a: added new\\x1b[2J.jsonl (1 rows)" in shown
    assert "2 (-1)" in shown
    [left] = json.loads(project.command("diff", a, project.out, "--format=json").stdout)[
        "documents"
    ]
    assert (left["change"], left["reason"], left["n_documents"]) == ("out", "over_budget", 1)


def test_a_file_of_the_same_size_is_rewritten_only_if_a_recipe_could_have_done_it(project, old):
    a = old([chat("One?"), chat("Two?")])
    project.run([chat("Six?"), chat("One?")])
    found, changes = listed(project, a)
    assert changes == [(1, "in", "not_in_input"), (2, "out", "not_in_input")]
    assert [file.change for file in found.files] == ["changed"]
    louder = "[struct_update(m, content := upper(m.content)) for m in messages]"
    project.run([chat("One?"), chat("Two?")], {"steps": [{"set": {"messages": louder}}]})
    assert [file.change for file in listed(project, a)[0].files] == ["rewritten"]


def test_a_changed_carried_value_shows(project, old):
    a = old([chat("One?") | {"reward": 1}, chat() | {"reward": 1}], {"carry": ["reward"]})
    project.run([chat("One?") | {"reward": 1}, chat() | {"reward": 0}], {"carry": ["reward"]})
    assert listed(project, a)[1] == [(2, "columns", "values")]
