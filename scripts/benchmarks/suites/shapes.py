"""A first build from inputs of each shape."""

import math
import sys
from typing import NamedTuple

import curate
from benchmarks import inputs
from benchmarks.bench import BOTH_HEADINGS, both_cells, megabytes_in
from benchmarks.calls import build, source, write_recipe

SMALL_FILE_KILOBYTES = 10


class Case(NamedTuple):
    megabytes: int
    shape: object = inputs.chats
    n_files: int | None = inputs.USUAL_FILES  # None makes small ones
    tokens_a_megabyte: int | None = None  # the budget; None takes all


CASES = {
    "Ordinary rows": Case(150),
    "Many small files": Case(50, n_files=None),
    "Short rows": Case(30, inputs.short_rows),
    "Very long rows": Case(150, inputs.long_rows, n_files=1),
    "Non-Latin text": Case(100, inputs.non_latin),
    "Tool-heavy rows": Case(100, inputs.tool_heavy),
    "One huge file, with a budget of about 4%": Case(1000, n_files=1, tokens_a_megabyte=10_000),
}


def run(bench, results):
    results.table("`budget: all`", "MB", "Rows", *BOTH_HEADINGS, "MB/s")
    for name in filter(bench.wants, CASES):
        for megabytes in bench.small_and_large(CASES[name].megabytes):
            results.row(name, *figures(bench, CASES[name], megabytes))


def figures(bench, case, megabytes):
    n_files = case.n_files or math.ceil(megabytes * 1000 / SMALL_FILE_KILOBYTES)
    data = inputs.generated(bench, case.shape, megabytes, n_files)
    budget = math.ceil(megabytes * case.tokens_a_megabyte) if case.tokens_a_megabyte else "all"
    keys = {"rules": {"max_tokens": "10M"}, "sources": {"a": source(data, budget=budget)}}
    mix = write_recipe(bench.scratch / "mix.yaml", **keys)
    command, api = bench.time_both(build(mix, bench.folder))
    size = megabytes_in(data)
    return size, sound_rows(bench.folder), *both_cells(command, api), size / command.seconds


def sound_rows(folder):
    """How many rows a build read. One that dropped any did less than was meant."""
    query = "select outcome, count(*) from documents group by all"
    outcomes = dict(curate.query(query, work=folder / "work").rows())
    if outcomes.keys() - {"selected", "over_budget"}:
        sys.exit(f"The build should have dropped nothing, but gave {outcomes}.")
    return sum(outcomes.values())
