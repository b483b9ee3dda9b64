"""The engine gives what the plain definition of a mix gives, however it cuts up the work."""

import random
import tempfile
from itertools import pairwise
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.project import Project
from support.reference import ANSWERS, BENCHMARK_ITEM, MAX_TOKENS, ORDERS, ROUTED, STEPS, Reference
from support.rows import chat

from curate.api import building
from curate.output import shards
from curate.runtime.session import BatchSizes

KEYS = {
    "rules": {"require_reasoning": True, "forbidden_names": ["Claude"], "max_tokens": MAX_TOKENS},
    "screens": {"vea": {"fields": ["reasoning"]}},
    "judge_options": {"max_unanswered_share": 1},
    "decontaminate": {"evals": "evals.jsonl"},
    "splits": {"test": 0.3},
}


def random_rows(draw):
    """Most are sound. Some come again with the prompt in lower case, as near-duplicates."""
    parts = [
        (
            draw.choice([*"ABCD" * 3, BENCHMARK_ITEM]),
            draw.choice([*["One.", "Two.", "Add both."] * 2, "Hm. " * 6, None, *ROUTED]),
            draw.choice(ANSWERS[:4] * 4 + ANSWERS[4:]),
        )
        for _ in range(draw.randrange(5, 25))
    ]
    twins = [(question.lower(), *rest) for question, *rest in parts[::3]]
    return [chat(*each) for each in (*parts, *twins, ("Sound?", "Add both.", "4"))]


batch_sizes = st.builds(
    BatchSizes,
    scan_bytes=st.sampled_from([50, 700, 1 << 20]),
    measure_bytes=st.sampled_from([1, 500, 1 << 20]),
    scatter_bytes=st.sampled_from([1, 1 << 20]),
    tokens_per_char=st.sampled_from([0.01, 2.0, 100.0]),
    spare_tokens=st.sampled_from([1, 1000]),
)


def random_sources(draw):
    def one_of(*choices):
        return draw.choice(choices)

    unit, most = one_of(("", 500), (" trained tokens", 250), (" rows", 12))
    specs = {}
    for name in "cab"[: one_of(1, 2, 3)]:
        spec = specs[name] = {
            "path": draw.sample(["0.jsonl", "1.jsonl", "2.jsonl"], 2),
            "budget": one_of(*(f"{most * share // 6}{unit}" for share in (3, 1, 2, 6, 12)), "all"),
            "order_by": one_of(*ORDERS),
            "where": one_of(None, "answer_chars > 1"),
            "steps": one_of([], [], [STEPS["drop"]], list(STEPS.values())),
        }
        spec |= one_of({}, {"cap": {"rows": 1}}, {"cap": {"rows": 2}})
        if spec["budget"] != "all":
            spec["max_copies"] = one_of(1, 3)
            spec |= {} if "cap" in spec else one_of({"strata": ["answer_chars > 1"]}, {})
    bounded = [name for name in specs if specs[name]["budget"] != "all"]
    draw.shuffle(bounded)
    for giver, taker in pairwise(bounded):
        specs[giver] |= one_of({"spill_to": taker}, {})
    return specs


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(seed=st.integers(0, 2**32), sizes=batch_sizes)
def test_outcomes_are_those_of_the_eager_definition(small_tokenizer, judge, seed, sizes):
    draw = random.Random(f"{seed} {sizes}")
    files = {f"{n}.jsonl": random_rows(draw) for n in range(3)}
    specs, has_judge, dedups = random_sources(draw), draw.random() < 0.7, draw.random() < 0.5
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(building, "BATCH_SIZES", sizes)
        project = Project(Path(folder), small_tokenizer)
        for name, content in (files | {"evals.jsonl": [{"question": BENCHMARK_ITEM}]}).items():
            project.write(content, name)
        project.recipe(sources=specs, dedup=dedups and 1.0, **KEYS)
        judge.asked.clear()
        project.build(allow_short=True, judge=judge.url if has_judge else "none", verdicts=folder)
        found = project.query("select source, source_file, source_row, outcome from documents")
        copies = [
            (
                (r["source"], r["source_file"], r["source_row"]),
                path.name.split("-")[0],
                r.get("copy_index", 0),
            )
            for path in (project.out / "default").iterdir()
            for r in pq.read_table(path).to_pylist()
        ]
    expected = Reference(files, specs, small_tokenizer, has_judge=has_judge, dedups=dedups).mix()
    assert {row[:3]: row[3] for row in found} == expected.outcomes
    assert sorted(copies) == sorted(expected.copies)
    assert len(judge.asked) == len(set(judge.asked))
    assert set(judge.asked) >= expected.read
    # Only these can move a row that was judged behind a cut or a cap.
    if not dedups and not any("strata" in spec or "cap" in spec for spec in specs.values()):
        assert set(judge.asked) == expected.read


def test_the_same_inputs_give_the_same_bytes(project, monkeypatch):
    draw = random.Random(0)
    for name in ("x.jsonl", "y.jsonl"):
        traces = ["word " * draw.randrange(1, 40) for _ in range(300)]
        project.write([chat(f"Q{draw.randrange(50)}?", trace) for trace in traces], name)
    monkeypatch.setattr(shards, "SHARD_BYTES", 15_000)
    monkeypatch.setattr(shards, "ROW_GROUP_BYTES", 4_000)
    small = BatchSizes(3_000, 2_000, 5_000, tokens_per_char=50, spare_tokens=1)
    builds = []
    for workers, sizes, order in [(1, BatchSizes(), "xy"), (3, small, "yx"), (1, small, "xy")]:
        monkeypatch.setattr(building, "BATCH_SIZES", sizes)
        source = {"path": [f"{name}.jsonl" for name in order], "budget": "20k"}
        project.recipe(sources={"a": source, "b": source | {"budget": "5k"}})
        project.build(workers=workers, work=project.folder / f"work{len(builds)}")
        builds.append(project.files())
    assert sum(name.startswith("default/") for name in builds[0]) > 2
    assert builds[0] == builds[1] == builds[2]
