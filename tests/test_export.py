import hashlib
import json
import re
import subprocess
import sys

import pyarrow.parquet as pq
import pytest
from support.project import read_config
from support.rows import chat, numbered, tool_chat
from support.tokenizers import SMOL

from curate import CurateError, exporter

LOAD = """
import datasets, json, sys
names = datasets.get_dataset_config_names(sys.argv[1])
loaded = {n: datasets.load_dataset(sys.argv[1], n, cache_dir=sys.argv[2])["train"] for n in names}
print(json.dumps({name: rows.to_list() for name, rows in loaded.items()}))
"""
OLDEST = ["uv", "run", "--no-project", "--isolated", "--with", "datasets==3.1.0", "python"]


@pytest.fixture
def two_sources(project):
    project.write(numbered(30))
    project.write([tool_chat({"x": 0.3, "unit": None}), tool_chat({"x": "one"})], "tools.jsonl")
    sources = {"a": {"path": "data.jsonl", "budget": 900}}
    return project.recipe(sources=sources | {"b": {"path": "tools.jsonl", "budget": "all"}})


@pytest.mark.parametrize("python", [[sys.executable], OLDEST], ids=["latest", "3.1"])
def test_datasets_opens_every_config(two_sources, python):
    for scale in (1, 0.5):  # the second must not come from the cache of the first
        out = two_sources.build(scale=scale).out
        command = [*python, "-c", LOAD, out, two_sources.folder / "cache"]
        run = subprocess.run(command, capture_output=True, text=True)
        assert run.returncode == 0, run.stderr
        assert json.loads(run.stdout) == {c: read_config(out, c) for c in ("default", "a", "b")}


def test_default_is_a_seeded_shuffle_of_all_sources(two_sources):
    out = two_sources.build().out
    rows = read_config(out, "a") + read_config(out, "b")
    shuffled = sorted(rows, key=lambda row: hashlib.md5(f"42:{row['doc_id']}".encode()).digest())
    assert read_config(out) == shuffled != rows


def test_the_manifest_hashes_every_file_and_names_no_folder(two_sources):
    two_sources.build()
    files = two_sources.files()
    assert not any(str(two_sources.folder).encode() in content for content in files.values())
    manifest = json.loads(files.pop("manifest.json"))
    hashes = {shard["path"]: shard["sha256"] for shard in manifest["shards"]}
    assert hashes | manifest["other_files"] == {
        name: hashlib.sha256(content).hexdigest() for name, content in files.items()
    }
    footer = pq.read_schema(two_sources.out / "a/train-00000-of-00001.parquet").metadata
    assert b"huggingface" not in (footer or {})


def test_outcomes_parquet_has_every_input_row_and_no_text(project):
    project.run([*numbered(3), *numbered(1), tool_chat({}, name="private")], {"budget": "2 rows"})
    rows = pq.read_table(project.out / "outcomes.parquet").to_pylist()
    assert list(rows[0]) == ["source", "source_file", "source_row", "doc_id", "outcome"]
    outcomes = ["selected", "selected", "over_budget", "duplicate", "undeclared_tool"]
    assert [(row["source_row"], row["outcome"]) for row in rows] == list(enumerate(outcomes, 1))
    assert [row["doc_id"] for row in rows[:2]] == [row["doc_id"] for row in project.exported()]


def test_the_cards_numbers_are_those_of_the_shards(two_sources):
    out = two_sources.build().out
    card = (out / "README.md").read_text()
    for config in ("a", "b", "default"):
        rows = read_config(out, config)
        assert f"| `{config}` | {len(rows)} | {sum(row['n_tokens'] for row in rows):,} |" in card
    assert f"| `over_budget` | {30 - len(read_config(out, 'a'))} |" in card


def test_the_cards_snippet_runs(project):
    project.run([tool_chat({"city": "Oslo", "unit": None})], tokenizer=SMOL)
    [snippet] = re.findall(r"```python\n(.*?)```", (project.out / "README.md").read_text(), re.S)
    printed = subprocess.check_output([sys.executable, "-c", snippet], cwd=project.out, text=True)
    assert printed.split() == [str(project.exported()[0]["n_tokens"])] * 2


def test_users_text_stays_text_in_the_card(project):
    project.run([chat()], description="<script>x</script>\n# Heading | cell")
    card = (project.out / "README.md").read_text()
    assert r"\<script\>x\</script\> \# Heading \| cell" in card


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json", "a/train.parquet"])
def test_a_folder_that_curate_did_not_write_is_left_alone(project, name):
    project.write([chat()])
    project.write([{"generator": "mine"}], f"out/{name}")
    before = project.files()
    assert "did not write it" in project.recipe().refusal()
    assert project.files() == before


@pytest.mark.parametrize("name", ["notes.txt", "README.md", "report.html"])
def test_what_a_user_added_to_an_export_is_left_alone(project, name):
    project.run(numbered(3))
    (project.out / name).write_text("Mine.")
    assert f"{name} was added or edited" in project.recipe({"budget": 1}).refusal()
    assert (project.out / name).read_text() == "Mine."


def test_a_failed_export_leaves_the_last_one_whole(project, monkeypatch):
    def fail(*_, **__):
        raise OSError("No space left on device")

    project.run(numbered(3))
    before, beside = project.files(), set(project.folder.iterdir())
    monkeypatch.setattr(exporter, "render_card", fail)
    with pytest.raises(CurateError, match="the disk is full"):
        project.recipe({"budget": 1}).build()
    assert project.files() == before
    assert set(project.folder.iterdir()) == beside
