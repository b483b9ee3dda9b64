"""The commands that work on a mix, and the report."""

import shutil
import time
from unittest.mock import patch

import curate
from benchmarks import inputs
from benchmarks.bench import BOTH_HEADINGS, both_cells, megabytes_in
from benchmarks.calls import CURATE, Call, build, call_of, program, source, write_recipe
from benchmarks.timing import timed
from curate import exporter

MEGABYTES = 150
VERIFY = "`verify`, on a tenth of the mix"  # it counts with `tokenizers`, which is slow
GROUPED = """select source, outcome, cot_chars_max // 1000, count(*), median(n_tokens)
    from documents group by all"""


def run(bench, results):
    results.table("", "MB", *BOTH_HEADINGS)
    if bench.wants("--help"):
        call = Call([CURATE, "--help"], program("curate.build"))
        results.row("`--help`; importing `build`", None, *both_cells(*bench.time_both(call)))
    for megabytes in bench.small_and_large(MEGABYTES):
        time_commands(bench, results, megabytes)


def time_commands(bench, results, megabytes):
    """The short rows give the commands that read no text something to do."""
    folders = {
        "chats": inputs.generated(bench, inputs.chats, megabytes),
        "sums": inputs.generated(bench, inputs.short_rows, megabytes / 5),
    }
    size = sum(map(megabytes_in, folders.values()))
    sources = {name: source(folder) for name, folder in folders.items()}
    whole = write_recipe(bench.scratch / "whole.yaml", sources=sources)
    sources = {name: each | {"where": "draw < 0.1"} for name, each in sources.items()}
    tenth = write_recipe(bench.scratch / "tenth.yaml", sources=sources)

    built, partial = bench.scratch / "built", bench.scratch / "partial"
    work, out = built / "work", built / "out"
    timed(build(tenth, built).command)
    shutil.copytree(built, partial)
    seconds = report_seconds(whole, work=work, out=out)
    if bench.wants("report"):
        results.row("The report, within a build", size, None, seconds, None, None)

    def restore():
        shutil.copytree(partial / "work", bench.folder / "work")

    place = "000000.jsonl:1"
    cases = {
        "`plan`": call_of("plan", whole, work=bench.folder / "work"),
        "`build`, nothing changed": build(whole, built),
        VERIFY: call_of("verify", partial / "out"),
        "`diff`": call_of("diff", partial / "out", out),
        "`show`": Call(
            call_of("show", place, source="chats", work=work).command,
            program(f"curate.open_workspace({str(work)!r}).show({place!r}, source='chats')"),
        ),
        "`sql`, grouped": call_of("sql", GROUPED, work=work),
        "`load`": call_of("load", work=bench.folder / "work"),
    } | {
        f"`export`, {format}": call_of("export", out, format=format, out=bench.folder / "out")
        for format in ("axolotl", "llama-factory", "sharegpt")  # `peers` has the others
    }
    for name in filter(bench.wants, cases):
        timings = bench.time_both(cases[name], restore if name == "`load`" else None)
        results.row(name, size, *both_cells(*timings))
    for folder in (built, partial):
        shutil.rmtree(folder)


def report_seconds(mix, **options):
    """No command writes the report alone, so it is timed inside a build."""
    render, seconds = exporter.render_report, []

    def timed_render(*arguments):
        start = time.perf_counter()
        page = render(*arguments)
        seconds.append(time.perf_counter() - start)
        return page

    with patch.object(exporter, "render_report", timed_render):
        curate.build(mix, **options)
    return seconds[0]
