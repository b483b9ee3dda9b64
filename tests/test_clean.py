import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner
from support.kills import hashes
from support.rows import numbered, routed
from test_rebuilds import stages_of

import curate
from curate.api import building
from curate.cli.main import main
from curate.runtime.workspace import Workspace


def size(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def clean(project, **options):
    return curate.clean(work=project.work, **options)


def test_old_results_go_and_the_last_build_loses_nothing(project, monkeypatch):
    # Many parts, of which some lie wholly past the cut.
    monkeypatch.setattr(building, "BATCH_SIZES", replace(building.BATCH_SIZES, measure_bytes=2000))
    project.write(numbered(9), "old.jsonl")
    project.recipe({"path": "old.jsonl"}, system_prompts={"prompts": "Be kind."}).build()
    curate.load(work=project.work)
    old = hashes(project.work / "curate-cache")
    project.write(numbered(60))
    project.recipe({"budget": 400}).build()
    curate.load(sample=5, work=project.work)
    tables = [f"from {name} order by source_row" for name in ("candidates", "loaded", "documents")]
    rows, before, whole = list(map(project.query, tables)), size(project.work), project.files()
    new = hashes(project.work / "curate-cache").keys() - old.keys()

    cleaned = clean(project)
    left = hashes(project.work / "curate-cache").keys()
    assert new <= left
    assert {name.split("/")[0] for name in left & old.keys()} <= {"lock", "spot-checks"}
    assert cleaned.freed_bytes == before - size(project.work) > 0
    assert cleaned.kept_bytes == size(project.work / "curate-cache")
    assert list(map(project.query, tables)) == rows
    assert stages_of(project) == set()
    shutil.rmtree(project.out)
    assert stages_of(project) == {"Exporting"}
    assert project.files() == whole


def test_the_counts_of_a_file_that_has_changed_go(project):
    project.run(numbered(3))
    [old] = project.work.glob("curate-cache/candidates/*/*")
    project.run(numbered(4))
    assert clean(project).n_files == 1
    assert not old.exists()


def test_text_that_only_the_cache_has_stays(project):
    step = {"sql": "select * replace (messages[:2] as messages) from rows"}
    project.run(numbered(3), {"redact": True, "steps": [step]})
    assert clean(project).n_files == 0
    curate.build_traces(input_file="data.jsonl", work=project.work, llm_redact=False)
    assert clean(project).n_files > 0
    with curate.open_workspace(project.work) as workspace:
        assert workspace.show("data.jsonl:2").conversation.messages[0].content == "Question 1?"


def test_the_work_of_a_plan_or_a_stopped_build_stays(project):
    project.run(numbered(3))
    project.write(numbered(9), "more.jsonl")
    curate.forecast(project.recipe({"path": "more.jsonl"}).mix, work=project.work)
    clean(project)
    assert stages_of(project) == {"Exporting"}


def test_what_killed_runs_left_goes_but_not_the_spill_of_a_running_query(project):
    project.run(numbered(3))
    cache, running = project.work / "curate-cache", Workspace(project.work).reader_spill()
    ended = subprocess.Popen([sys.executable, "-c", ""])
    ended.wait()
    killed = running.replace(f"query-{os.getpid()}-", f"query-{ended.pid}-")
    spill = "duckdb_temp_storage_DEFAULT-0.tmp"
    names = [f"{killed}/{spill}", "scratch/spill-0/1", f"facts/{'0' * 32}.parquet"]
    left = [project.write([b"x"], cache / name) for name in names]
    in_use = project.write([b"x"], f"{running}/{spill}")
    assert clean(project).n_files == 3
    assert not any(path.exists() for path in [*left, cache / killed])
    assert in_use.exists()


def test_all_keeps_verdicts_exports_and_whatever_curate_did_not_write(project, judge):
    cache = project.work / "curate-cache"
    project.out = project.work / "export"
    project.write(routed("P=0.9", ""))
    project.recipe(screens=["vea"], judge=judge.url).build(verdicts=cache / "verdicts.duckdb")
    mine = ["notes.txt", "curate-cache/facts/mine.parquet", "curate-cache/query-plans/a.sql"]
    mine = [project.write([b"mine"], project.work / name) for name in mine]
    mine.append(project.write([b"mine"], f"elsewhere/{'0' * 32}.parquet"))
    (cache / "candidates" / ("0" * 32)).symlink_to(mine[-1].parent)
    whole = project.files()

    assert clean(project, all=True).kept_bytes == 0
    assert all(path.exists() for path in mine)
    assert project.files() == whole
    assert project.column("outcome") == ["screened_out", "selected"]
    judge.asked.clear()
    assert {"Scanning", "Measuring"} <= stages_of(project, verdicts=cache / "verdicts.duckdb")
    assert judge.asked == [] and project.files() == whole


def test_a_busy_workspace_and_another_folder_are_refused(project):
    project.run(numbered(3))
    with Workspace(project.work).locked(), pytest.raises(curate.CurateError, match="another build"):
        clean(project, all=True)
    assert project.query("select count(*) from candidates") == [(3,)]
    with pytest.raises(curate.CurateError, match="not a workspace"):
        curate.clean(work=project.out)
    assert not (project.out / "curate-cache").exists()


def test_the_command_says_how_much_it_freed(project):
    def said(*options):
        return CliRunner().invoke(main, ["clean", "--work", "work", *options]).output

    project.run(numbered(3))
    held = f"{size(project.work / 'curate-cache') / 1000:.1f} kB"
    assert said() == f"Freed 0 bytes. The cache still holds {held}; --all removes that too.\n"
    assert said("--all") == f"Freed {held}.\n"
