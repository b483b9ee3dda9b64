import json
import os

import pytest
from support.hub import hub_handler
from support.project import json_lines
from support.rows import numbered

FIRST, SECOND = "a" * 40, "b" * 40


@pytest.fixture
def commits():
    return {FIRST: {"data/x.jsonl": json_lines(numbered(2)), "README.md": b"A card."}}


@pytest.fixture
def build(project, serve, commits):
    hub = {
        "HF_ENDPOINT": serve(hub_handler("lab/pools", commits)),
        "HF_HOME": project.folder / "hf",
    }
    environment = {k: v for k, v in os.environ.items() if not k.startswith("HF_")} | hub

    def run(path):
        project.recipe({"path": path})
        return project.command("build", "mix.yaml", "--out", "out", env=environment)

    return run


def test_the_revision_is_pinned_and_recorded(project, build, commits):
    def built(path):
        run = build(path)
        assert run.returncode == 0, run.stderr
        [source] = json.loads((project.out / "manifest.json").read_text())["sources"]
        return source["revisions"]["hf://datasets/lab/pools"], len(project.exported())

    assert built("hf://datasets/lab/pools/data/*.jsonl") == (FIRST, 2)
    assert project.exported()[0]["source_file"] == "hf://datasets/lab/pools/data/x.jsonl"
    commits[SECOND] = {"data/x.jsonl": json_lines(numbered(5))}
    assert built("hf://datasets/lab/pools/data/*.jsonl") == (SECOND, 5)
    assert built(f"hf://datasets/lab/pools@{FIRST}/data") == (FIRST, 2)


def test_a_wrong_repository_or_file_is_named(build):
    assert "no repository lab/polls" in build("hf://datasets/lab/polls/data").stderr
    assert 'Did you mean "data/x.jsonl"?' in build("hf://datasets/lab/pools/data/y.jsonl").stderr


def test_a_mirror_takes_the_place_of_the_hub(project):
    project.write(numbered(2), "mirror/lab/pools/data/x.jsonl")
    project.recipe({"path": "hf://datasets/lab/pools/data/x.jsonl"}).build(mirror="mirror")
    assert project.column("source_file") == ["hf://datasets/lab/pools/data/x.jsonl"] * 2
