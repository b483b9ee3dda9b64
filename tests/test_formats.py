"""What earlier releases stored must stay usable, and what later ones store must stay untouched.

scripts/make_format_sample.py adds a sample. None may be remade or removed to make a test pass.
"""

import json
import tarfile
from pathlib import Path

import duckdb
import pytest
from support.kills import hashes

import curate

SAMPLES = Path(__file__).with_name("samples")
OUTCOMES = ["screened_out", *["selected"] * 8, "unreadable", "duplicate"]
every_sample = pytest.mark.parametrize("sample", sorted(p.name for p in SAMPLES.iterdir()))


def unpack(sample, project):
    with tarfile.open(SAMPLES / sample) as tar:
        tar.extractall(project.folder, filter="data")


@every_sample
def test_a_stored_workspace_is_queried_and_cleaned(project, sample):
    unpack(sample, project)
    curate.clean(work=project.work)
    assert project.column("outcome") == OUTCOMES
    first = "select messages[1].content from candidates where source_row = 3"
    assert project.query(first) == [("Weather?",)]
    assert project.query("select round(max(probability), 2) from verdicts") == [(0.9,)]
    with curate.open_workspace(project.work) as workspace:
        if sample == "1-first.tar.xz":
            with pytest.raises(curate.CurateError, match="again with this version"):
                workspace.show("data.jsonl:3")
        else:
            assert "<|im_start|>user\nWeather?" in workspace.show("data.jsonl:3").text
    curate.clean(work=project.work, all=True)
    assert hashes(project.work / "curate-cache").keys() <= {"lock"}


@every_sample
def test_a_build_over_stored_files_asks_the_judge_nothing(project, judge, sample):
    unpack(sample, project)
    before = project.exported()
    project.build(judge=judge.url)
    assert project.column("outcome") == OUTCOMES
    assert project.exported() == before
    assert judge.asked == []
    project.build(judge=judge.url, verdicts="empty.duckdb")
    assert len(judge.asked) == 2


@every_sample
def test_a_stored_export_is_verified_compared_and_exported(project, judge, sample):
    unpack(sample, project)
    checked = curate.verify("out", tokenizer="tokenizer")
    assert checked.passed and checked.n_documents_counted == 8
    assert curate.export("out", format="trl", out="trl").rows == {"train": 8}
    lines = (project.folder / "data.jsonl").read_bytes().splitlines()
    project.write(lines[:2] + lines[3:])
    project.build(judge=judge.url, out="new")
    changes = curate.diff("out", "new").documents
    assert [(each.change, each.n_documents) for each in changes] == [("out", 1)]


def assert_refused(project, *calls):
    before = hashes(project.out), hashes(project.work)
    for call in calls:
        with pytest.raises(curate.CurateError, match=r"newer curate.*format 99.*Upgrade curate"):
            call()
    assert (hashes(project.out), hashes(project.work)) == before


def test_a_newer_workspace_is_refused_whatever_else_has_changed(project):
    unpack("1-with-origins.tar.xz", project)
    (project.work / "curate.json").write_text(json.dumps({"format_version": 99}))
    assert_refused(
        project,
        project.build,
        lambda: project.query("from documents"),
        lambda: project.traces(input_file="data.jsonl", output_dir="traces", llm_redact=False),
        lambda: curate.load(work=project.work),
        lambda: curate.clean(work=project.work, all=True),
    )


def test_a_newer_export_is_neither_read_nor_replaced(project):
    unpack("1-with-origins.tar.xz", project)
    project.build(out="other", judge="none")
    (project.out / "manifest.json").write_text(json.dumps({"format_version": 99}))
    assert_refused(
        project,
        project.build,
        lambda: curate.verify("out"),
        lambda: curate.diff("other", "out"),
        lambda: curate.inspect("out"),
        lambda: curate.export("out", format="trl", out="trl"),
        lambda: curate.export("other", format="trl", out="out"),
    )


def test_a_newer_verdict_store_is_not_written_to(project, judge):
    unpack("1-with-origins.tar.xz", project)
    store = project.folder / "verdicts.duckdb"
    with duckdb.connect(store) as connection:
        connection.execute("update curate_format set version = 99; drop table verdicts")
    before = store.read_bytes()
    assert "a newer curate" in project.refusal(judge=judge.url)
    assert store.read_bytes() == before
