"""Public reasoning data, and pools in the layout of Light's sources."""

import gzip
import subprocess
import sys

from support.oracle import assert_counts_match, trl_template
from support.project import read_config
from support.tokenizers import SMOL

import curate

FLAT = {"prompt": "prompt", "reasoning": "thinking", "answer": "output"}


def test_a_mix_of_public_reasoning_data(project, shared):
    folder = shared / "data/reasoning"
    sources = {
        name: {"path": f"{folder}/{name}-*.jsonl.gz", "budget": "60k", "columns": columns}
        for name, columns in [("maths", FLAT), ("riddles", FLAT), ("logic", None)]
    }
    project.recipe(
        extends="light", judge="none", tokenizer=SMOL, template_options=None, sources=sources
    )
    manifest = project.build().manifest
    lines = [gzip.decompress(path.read_bytes()).count(b"\n") for path in folder.glob("*.jsonl.gz")]
    assert project.query("select count(outcome) from documents") == [(sum(lines),)]
    for source in manifest.sources:
        *rest, last = [row["n_tokens"] for row in read_config(project.out, source.name)]
        assert sum(rest) < 60_000 <= sum(rest) + last
    assert_counts_match(read_config(project.out), project.out, SMOL)


def test_light_from_a_mirror(project, shared):
    maker = [sys.executable, shared / "bench/make_pools.py", "pools", "--gb=0.03"]
    subprocess.run(maker, check=True)
    template = trl_template("nemotron_3_super_training")
    options = {"tokenizer": SMOL, "chat_template": template, "judge": "none"}
    built = curate.build("light", mirror="pools", scale=0.0003, **options)
    assert len(built.manifest.sources) == 10
    rows = read_config(built.out)
    assert all(m["role"] != "developer" for row in rows for m in row["messages"])
    assert {row["system_prompt_id"] for row in rows if "comp_prog" in row["source"]} == {-3}
    assert_counts_match(rows, built.out, SMOL, truncate_history_thinking=False)
