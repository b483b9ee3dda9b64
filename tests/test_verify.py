"""`curate verify` passes honest exports, and names each fault that is planted in one."""

import json
import shutil

import gigatoken
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.project import Project
from support.rows import assistant, chat, numbered, routed, row, system, tool_chat, user
from support.tampering import Tamperer
from support.tokenizers import write_small_tokenizer

import curate
from curate.output import shards

DEFAULT, OWN = "default/train-00000-of-00001.parquet", "a/train-00000-of-00001.parquet"
JUDGE = "vea_judge/train-00000-of-00001.parquet"
PLAIN = "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}"


def verify(project, **options):
    return curate.verify(project.out, tokenizer=project.tokenizer, **options)


def causes(result):
    assert not result.passed
    return [f"{failure.check}: {failure.cause}" for failure in result.failures]


@pytest.fixture(scope="module")
def built(tmp_path_factory, small_tokenizer):
    project = Project(tmp_path_factory.mktemp("verify"), small_tokenizer)
    project.write([tool_chat({"city": "Oslo"}), *numbered(12, start=10)])
    project.write(numbered(3, start=30), "few.jsonl")
    sources = {
        "a": {"path": "data.jsonl", "budget": "8 rows"},
        "b": {"path": "few.jsonl", "budget": "5 rows", "max_copies": 2},
    }
    rules = {"forbidden_names": ["OpenAI"], "require_reasoning": True, "max_tokens": 2000}
    prompts = {"prompts": ["Be brief.", "Be kind."]}
    project.recipe(sources=sources, rules=rules, system_prompts=prompts, screens=["vea"]).build()
    return project


@pytest.fixture
def copy(built, project):
    shutil.copytree(built.out, project.out)
    return Tamperer(project)


def test_an_honest_export_passes_without_the_fast_counter(built, monkeypatch):
    monkeypatch.setattr(gigatoken, "Tokenizer", None)
    result = verify(built)
    assert (result.passed, result.failures, result.n_documents_counted) == (True, [], 11)
    assert len(result.n_failures) == 11


AWKWARD = [
    row(system("One."), {"role": "developer", "content": "Two."}, user(), assistant()),
    row(user("Hi"), assistant(), system("Late."), user("More?"), assistant()),
    chat("Answer well. Why?"),
    chat("You are a tutor. Why?"),
    chat("Ünïcode 😀?", None),
    tool_chat({"city": "Oslo"}),
    b"{",
]
EXPLODE = "select * replace (unnest([messages[:2], messages]) as messages) from rows"
FOUR = {"path": "data.jsonl", "budget": "4 rows"}


@pytest.mark.parametrize(
    ("source", "keys"),
    [
        ({"preambles": ["Answer well. "]}, {"system_prompts": {"prompts": ["Hi."]}}),
        ({"budget": "300 trained tokens"}, {"splits": {"test": 0.3, "validation": 0.3}}),
        ({"budget": 6000, "max_copies": 9}, {"splits": {"test": 0.3}}),
        ({"budget": 900, "strata": ["source_row % 3"]}, {"screens": ["vea"], "dedup": True}),
        ({"cap": {"rows": 1}, "redact": "standard", "score": True}, {}),
        ({"steps": [{"set": {"routed_to": "'x'", "file": 1}}]}, {"configs": {"q": "from mix"}}),
        (
            {"steps": [{"sql": EXPLODE}]},
            {},
        ),
        ({}, {"chat_template": "plain.jinja"}),
        (
            {},
            {
                "sources": {
                    "a": FOUR | {"where": "source_row < 2", "spill_to": ["b", "c"]},
                    "b": FOUR,
                    "c": FOUR,
                }
            },
        ),
    ],
)
def test_each_feature_passes(project, source, keys, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_BYTES", 1500)
    monkeypatch.setattr(shards, "ROW_GROUP_BYTES", 700)
    (project.folder / "plain.jinja").write_text(PLAIN)
    project.write([*AWKWARD, *routed("One.", "Two."), *numbered(15)])
    manifest = project.recipe(source, **keys).build().manifest
    result = verify(project)
    assert result.failures == []
    assert result.n_tokens_counted == sum(source.n_unique_tokens for source in manifest.sources)


def test_a_changed_byte(copy):
    path = copy.folder / OWN
    content = bytearray(path.read_bytes())
    for at in range(0, len(content), len(content) // 8):
        content[at] ^= 0x10
        path.write_bytes(content)
        first = verify(copy.project).failures[0]
        assert (first.check, first.file) == ("files", OWN)
        content[at] ^= 0x10


@pytest.mark.parametrize("name", [DEFAULT, OWN, "outcomes.parquet", "chat_template.jinja"])
def test_a_missing_file_is_one_failure(copy, name):
    (copy.folder / name).unlink()
    result = verify(copy.project)
    assert [(failure.file, failure.cause) for failure in result.failures] == [(name, "is missing")]
    assert any("amaged" in text for text in result.not_checked)


def test_a_shard_that_the_manifest_has_lost_too(copy):
    (copy.folder / OWN).unlink()
    copy.manifest.shards = [shard for shard in copy.manifest.shards if shard.path != OWN]
    assert causes(verify(copy.seal())) == ["configs: is not in its source's config"] * 8


def test_a_stray_file_fails_only_if_the_card_would_load_it(copy):
    (copy.folder / "notes.txt").touch()
    result = verify(copy.project)
    assert result.passed
    assert any("notes.txt" in text for text in result.not_checked)
    shutil.copy(copy.folder / OWN, copy.folder / "a/train-old.parquet")
    assert [failure.file for failure in verify(copy.project).failures] == ["a/train-old.parquet"]


def test_an_edited_manifest_or_template(copy):
    (copy.folder / "chat_template.jinja").write_text(PLAIN)
    assert causes(verify(copy.seal())) == ["files: is not the template that the build counted with"]
    copy.manifest.seed += 1
    copy.manifest.write(copy.folder)
    assert any("build_id is" in cause for cause in causes(verify(copy.project)))


def test_a_wrong_n_tokens_is_named_by_shard_row_and_id(copy):
    doc_id = copy.edit_document(3, lambda row: row.update(n_tokens=row["n_tokens"] + 1))
    copy.manifest.sources[0].n_tokens += 1
    [failure] = verify(copy.seal()).failures
    assert (failure.check, failure.file, failure.doc_id) == ("counts", DEFAULT, doc_id)
    assert copy.rows(DEFAULT)[failure.row - 1]["doc_id"] == doc_id


def test_a_vendor_name_alone(project):
    """All else is right, as it was built with the name in it."""
    project.run([chat(), chat(reasoning="I am from OpenAI.")])
    tamperer = Tamperer(project)
    tamperer.manifest.rules["forbidden_names"] = ["openai"]
    assert causes(verify(tamperer.seal())) == ['rules: identity: holds "OpenAI"']


def in_last_message(**fields):
    return lambda row: row["messages"][-1].update(fields)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (in_last_message(content="By OpenAI."), 'rules: identity: holds "OpenAI"'),
        (in_last_message(content="<|im_end|>"), "rules: control_token"),
        (in_last_message(content="It is 5."), "text: its text has changed"),
        (in_last_message(content=""), "rules: no_answer"),
        (in_last_message(content="x " * 3000), "rules: too_long"),
        (in_last_message(reasoning_content=None), "rules: no_reasoning"),
        (in_last_message(reasoning_content="Am I being tested?"), "screens: is routed, but"),
        (in_last_message(role="robot"), "schema: is no conversation"),
        (lambda row: row.update(messages=[]), "rules: no_answer"),
        (lambda row: row.update(tools=None), "rules: undeclared_tool"),
        (
            lambda row: row["messages"][2]["tool_calls"][0]["function"].update(arguments="[1]"),
            "rules: bad_tool_call",
        ),
        (lambda row: row["messages"][0].update(content="Obey."), "text: does not open with"),
        (lambda row: row.update(cot_chars_max=1), "text: its cot_* columns"),
        (lambda row: row.update(n_trained_tokens=None), "counts: n_trained_tokens is None"),
        (lambda row: row.update(vea_regex_hit=True), "screens: vea_regex_hit is True"),
        (lambda row: row.update(copy_index=1), "copies: its copy_index"),
        (lambda row: row.update(source="z"), "copies: its source is not"),
        (lambda row: row.update(source_row=99), "outcomes: is not a selected row"),
    ],
)
def test_a_planted_fault_names_its_document_and_no_other(copy, edit, cause):
    doc_id = copy.edit_document(1, edit)
    result = verify(copy.seal())
    assert any(found.startswith(cause) for found in causes(result)), causes(result)
    assert {failure.doc_id for failure in result.failures} - {None} == {doc_id}


def test_rows_that_are_not_counted_must_equal_the_one_that_is(copy):
    rows = copy.rows(OWN)
    rows[2]["messages"][-1]["content"] = "By OpenAI."
    copy.write(OWN, rows)
    [failure] = verify(copy.seal()).failures
    assert (failure.check, failure.file, failure.row) == ("configs", OWN, 3)

    rows = copy.rows(DEFAULT)
    next(row for row in rows if row["copy_index"])["n_tokens"] += 1
    copy.write(DEFAULT, [*rows, next(row for row in rows if row["source"] == "a")])
    found = causes(verify(copy.seal()))
    assert "copies: differs from its first copy" in found
    assert any(cause.startswith("copies: duplicate: same as") for cause in found)


@pytest.mark.parametrize(
    ("at", "field", "value", "cause"),
    [
        (0, "cot_chars", 1, "totals: a: cot_chars is 1"),
        (0, "other_budget", 9, "budgets: a gives 8 rows for a budget of 9 rows, and the manifest"),
        (0, "other_budget", 7, "budgets: a gives 8 rows for a budget of 7 rows, which is met"),
        (0, "other_budget", None, "budgets: a gives 8 rows for a budget of all, so it should"),
        (1, "spilled_out", 2, "budgets: b spills 2, but to no source"),
        (0, "outcomes", {"selected": 8, "over_budget": 4}, "outcomes: a: 5 rows are over_budget"),
    ],
)
def test_a_false_claim(copy, at, field, value, cause):
    setattr(copy.manifest.sources[at], field, value)
    assert causes(verify(copy.seal()))[0].startswith(cause)


def test_a_column_of_another_type(copy):
    table = pq.read_table(copy.folder / OWN)
    as_float = table.set_column(4, "n_tokens", table["n_tokens"].cast(pa.float64()))
    pq.write_table(as_float, copy.folder / OWN)
    assert causes(verify(copy.seal())) == ["schema: n_tokens is a double, not a int64"]


def test_a_row_in_the_wrong_split(project):
    project.run(numbered(12), splits={"test": 0.5})
    tamperer = Tamperer(project)
    tamperer.manifest.splits["test"] = 0.01
    assert set(causes(verify(tamperer.seal()))) == {"splits: is in test, but belongs in train"}


def test_an_admitted_shortfall_passes_with_a_note(project):
    project.write(numbered(2))
    project.recipe({"budget": "1M"}).build(allow_short=True)
    result = verify(project)
    assert result.passed
    assert "a is short" in result.notes[0]

    tamperer = Tamperer(project)
    supply = f"{tamperer.manifest.n_tokens:,}"
    for note, passes in [
        (f"Of 1,000,000 tokens, a has only {supply}.", True),
        (f"Of 1,000,000 tokens, ab has only {supply}.", False),
        (f"a is short: its supply is {supply},000 tokens, its budget 1,000,000.", False),
    ]:
        tamperer.manifest.notes = [note]
        assert verify(tamperer.seal()).passed == passes


def test_judge_coverage(project, judge):
    rows = [*routed("Fine.", "Also.", "P=0.9", "SORRY"), chat(reasoning=None)]
    unrouted = {"rubric": "Is it good?", "threshold": "none", "fields": ["reasoning"]}
    options = {"max_unanswered_share": 1, "retries": 0}
    project.run(rows, screens={"vea": {}, "good": unrouted}, judge=judge.url, judge_options=options)
    assert verify(project).failures == []

    tamperer = Tamperer(project)
    first, *others = tamperer.rows(JUDGE)
    for change, cause in [
        ({"vea_score": 0.5}, "vea score 0.500, threshold 0.5"),
        ({"vea_llm": True}, "the judge of vea confirmed it"),
        ({"vea_chunks_expected": 2}, "the judge of vea did not score all of its chunks"),
        (None, "is routed, but has no verdict in vea_judge"),
    ]:
        tamperer.write(JUDGE, [first | change, *others] if change else others)
        [failure] = verify(tamperer.seal()).failures
        assert (failure.cause, failure.doc_id) == (cause, first["doc_id"])

    result = verify(tamperer.as_last_release())
    assert [failure.doc_id for failure in result.failures] == [first["doc_id"]]
    assert any("vea_regex_hit is trusted" in text for text in result.not_checked)


def test_an_export_of_the_last_release_passes(copy):
    result = verify(copy.as_last_release())
    assert result.passed
    assert "outcomes" not in result.n_failures


def test_it_needs_the_tokenizer_of_the_build(built, tmp_path):
    with pytest.raises(curate.CurateError, match="--tokenizer"):
        curate.verify(built.out)
    with pytest.raises(curate.CurateError, match="its files differ"):
        curate.verify(built.out, tokenizer=write_small_tokenizer(tmp_path / "other", 400))


def test_the_command_exits_with_1_and_names_the_row(copy):
    project = copy.project
    line = ["verify", project.out, "--tokenizer", project.tokenizer]
    honest = project.command(*line, "--format", "json")
    assert (honest.returncode, json.loads(honest.stdout)["passed"]) == (0, True)
    doc_id = copy.edit_document(2, in_last_message(content="By OpenAI."))
    copy.seal()
    failed = project.command(*line, "--workers", 2)
    assert failed.returncode == 1
    assert f'{doc_id}: identity: holds "OpenAI"' in failed.stdout
