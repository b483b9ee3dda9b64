"""Filtering, counting, MinHash and exports, beside datatrove and `datasets`.

A peer's time counts only if its result is curate's.
"""

import json
import sys
from pathlib import Path
from typing import NamedTuple

import duckdb
import loky
from huggingface_hub import hf_hub_download

import curate
from benchmarks import inputs
from benchmarks.bench import megabytes_in
from benchmarks.calls import TOKENIZER, build, call_of, source, write_recipe
from benchmarks.peers.chats import NAMES
from benchmarks.timing import TIMING_HEADINGS, timed

SPEED_UP = 2
SCRIPTS = Path(__file__).parents[1] / "peers"
TEMPLATE = Path(curate.__file__).parent / "tokens/think.jinja"
TEXTS = "[[m.role, m.content, m.reasoning_content] for m in messages]"


class Job(NamedTuple):
    megabytes: int
    shape: object
    peers: list  # of a library and a function of its script
    compared: str  # the columns that must agree
    recipe: dict = {}
    where: str | None = None
    format: str | None = None  # to export the built mix in


JOBS = {
    "Filter": Job(
        1000,
        inputs.chats,
        [("datatrove", "filter"), ("datasets", "filter"), ("datatrove", "filter_and_count")],
        f"id, {TEXTS}",
        {"rules": {"forbidden_names": NAMES}},
        where="n_user_turns >= 2",
    ),
    "Count tokens": Job(
        150, inputs.chats, [("datatrove", "count"), ("datasets", "count")], f"id, n_tokens, {TEXTS}"
    ),
    # Either of two copies may stay.
    "MinHash": Job(100, inputs.near_copies, [("datatrove", "minhash")], "id", {"dedup": True}),
    "Export JSONL": Job(300, inputs.chats, [("datasets", "trl")], f"doc_id, {TEXTS}", format="trl"),
    "Export Parquet": Job(
        300, inputs.chats, [("datasets", "parquet")], f"doc_id, {TEXTS}", format="parquet"
    ),
    "Export tokens": Job(
        75, inputs.chats, [("datasets", "tokens")], "input_ids, labels", format="tokens"
    ),
}


def run(bench, results):
    results.table("", "MB", "Rows out", *TIMING_HEADINGS, "Times the command's")
    for name in filter(bench.wants, JOBS):
        small, large = bench.small_and_large(JOBS[name].megabytes)
        race(bench, results, name, small)
        if ratios := race(bench, results, name, large):
            ratio, peer = min(ratios)
            text = f"{name} is {ratio:.2f} times as fast as {peer}; at least {SPEED_UP}"
            results.target(ratio >= SPEED_UP, text)


def race(bench, results, name, megabytes):
    """Each peer's seconds as a multiple of the command's."""
    job, out = JOBS[name], bench.folder / "out"
    data = inputs.generated(bench, job.shape, megabytes)
    size = megabytes_in(data)
    sources = {"a": source(data, carry=["id"], where=job.where)}
    mix = write_recipe(bench.scratch / "mix.yaml", sources=sources, **job.recipe)
    if job.format:
        timed(build(mix, bench.scratch).command)
        data = bench.reading(bench.scratch / "out")
        command, api = bench.time_both(call_of("export", data, format=job.format, out=out))
    else:
        command, api = bench.time_both(build(mix, bench.folder))
    ours = fingerprint(out if job.format else out / "default", job)
    for way, timing in (("command", command), ("API", api)):
        results.row(f"{name}: curate, {way}", size, ours[0], *timing, None)

    ratios = []
    for library, function in job.peers:
        if not bench.can_run(library, results):
            continue
        timing = time_peer(bench, library, function, data)
        peer = library + ", counting too" * function.endswith("_and_count")
        if (theirs := fingerprint(out, job)) != ours:
            sys.exit(f"{name}: {peer} gave the rows and hash {theirs}, but curate gave {ours}.")
        ratios.append((timing.seconds / command.seconds, peer))
        results.row(f"{name}: {peer}", size, theirs[0], *timing, ratios[-1][0])
    return ratios


def time_peer(bench, library, function, data):
    settings = {
        "data": data,
        "out": bench.folder / "out",
        "work": bench.folder / "work",
        "cores": loky.cpu_count(),
        "tokenizer": hf_hub_download(TOKENIZER, "tokenizer.json"),
        "template": TEMPLATE.read_text(),
    }
    script = SCRIPTS / f"on_{library}.py"
    command = [sys.executable, script, function, json.dumps(settings, default=str)]
    # A process for each core is the parallelism.
    return bench.time(command, HF_HUB_OFFLINE="1", TOKENIZERS_PARALLELISM="false")


def fingerprint(folder, job):
    """The number of rows, and a hash of them that ignores their order."""
    suffix, reader = ("jsonl", "read_json") if job.format == "trl" else ("parquet", "read_parquet")
    files = [str(p) for p in folder.rglob(f"*.{suffix}") if p.name != "outcomes.parquet"]
    if not files:
        return 0, None
    query = f"select count(*), sum(hash({job.compared})) from {reader}(?)"
    with duckdb.connect() as connection:
        return connection.execute(query, [files]).fetchone()
