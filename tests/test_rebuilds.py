"""A rebuild redoes what changed, and nothing else."""

import os
import shutil
from contextlib import contextmanager

import pytest
from support.oracle import assert_counts_match
from support.rows import chat, numbered
from support.tokenizers import write_small_tokenizer

import curate
from curate.runtime.workspace import Workspace


def stages_of(project, **options):
    stages = []

    @contextmanager
    def progress(description, total, unit):
        stages.append(description)
        yield lambda amount: None

    project.build(progress=progress, **options)
    return set(stages)


def test_only_the_stages_that_a_change_touches_run_again(project):
    project.write(numbered(20))
    assert stages_of(project.recipe({"budget": 400})) == {"Scanning", "Measuring", "Exporting"}
    assert stages_of(project) == set()
    assert stages_of(project.recipe({"budget": 200})) == {"Exporting"}
    project.recipe({"budget": 200}, system_prompts={"prompts": "Be kind."})
    assert stages_of(project) == {"Measuring", "Exporting"}


def test_an_edit_that_keeps_size_and_time_is_seen(project):
    path = project.write([chat(answer="It is 4.")])
    first = project.recipe().build().manifest.build_id
    before = path.stat()
    project.write([chat(answer="It is 5.")])
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.build().manifest.build_id != first
    assert project.exported()[0]["messages"][1]["content"] == "It is 5."


def test_a_new_file_under_a_glob_is_seen(project):
    project.write(numbered(2), "data/1.jsonl")
    project.recipe({"path": "data/*.jsonl"}).build()
    project.write(numbered(2, start=2), "data/2.jsonl")
    assert project.build().manifest.n_documents == 4


def test_an_edited_template_or_tokenizer_is_seen(project):
    template, tokenizer = project.folder / "t.jinja", project.folder / "tokenizer"
    project.write(numbered(3))
    project.recipe(chat_template="t.jinja", tokenizer="tokenizer")
    totals = set()
    for text, size in [("{{ messages }}", 600), ("{{ messages }}!?", 600), ("{{ messages }}", 300)]:
        template.write_text(text)
        write_small_tokenizer(tokenizer, size)
        totals.add(project.build().manifest.n_tokens)
        copy = shutil.copytree(tokenizer, project.folder / f"copy{len(totals)}")
        assert_counts_match(project.exported(), project.out, copy)
    assert len(totals) == 3


@pytest.mark.parametrize("damage", [os.remove, lambda path: path.write_bytes(b"PAR1")])
def test_a_damaged_export_is_written_again(project, damage):
    project.run(numbered(3))
    whole = project.files()
    damage(next(project.out.glob("a/*.parquet")))
    assert not project.build().was_up_to_date
    assert project.files() == whole


def test_a_workspace_takes_one_build_at_a_time(project):
    project.run(numbered(3))
    with Workspace(project.work).locked():
        assert "another build is using" in project.refusal()


def test_a_workspace_of_a_newer_format_is_refused(project):
    project.run(numbered(3))
    (project.work / "curate.json").write_text('{"format_version":99,"template_date":"2031-01-01"}')
    assert "a newer curate" in project.refusal()


FLAT = {"prompt": "q", "answer": "a"}
CHANGES = [
    ({"budget": "all"}, {}),
    ({"budget": 100}, {"rules": {"forbidden_names": ["Ada"]}}),
    ({"budget": 100, "where": "n_tokens > 0"}, {"rules": {"forbidden_names": ["Ada"]}}),
    ({"budget": 100}, {"screens": ["vea"]}),
    ({"budget": 100, "columns": FLAT}, {}),
    ({"budget": 100, "columns": FLAT | {"answer": "q"}}, {}),
    ({"budget": 100}, {}),
]


def test_a_used_workspace_gives_what_a_new_one_gives(project):
    rows = [chat(answer="I am Ada."), chat(reasoning="A trick?"), *numbered(8)]
    project.write([row | {"q": f"Q{n}?", "a": "A."} for n, row in enumerate(rows)])
    everything = "from documents order by source_row"
    for step, (source, keys) in enumerate(CHANGES):
        project.recipe(source, **keys).build()
        new = project.build(work=f"work{step}", out=f"out{step}")
        assert curate.query(everything, work=f"work{step}").rows() == project.query(everything)
        assert project.build().manifest == new.manifest


def test_a_lost_cache_is_made_again_and_a_damaged_one_is_named(project):
    project.run(numbered(3))
    shutil.rmtree(project.work / "curate-cache")
    project.build()
    assert project.query("select count(*) from candidates") == [(3,)]
    next(project.work.glob("curate-cache/candidates/*/*.parquet")).write_bytes(b"")
    assert f"Delete {project.work / 'curate-cache'}" in project.recipe({"budget": 1}).refusal()


def test_a_workspace_path_that_duckdb_would_misread_is_refused(project):
    project.write([chat()])
    for sign in "?\\":
        refusal = project.recipe().refusal(work=project.folder / f"a{sign}b")
        assert f"a path that holds {sign}. Choose another folder with --work" in refusal
