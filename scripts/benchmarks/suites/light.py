"""The Light build and its rebuilds, beside the same recipe on `datasets`."""

import json
import sys
from collections import defaultdict

from benchmarks.bench import typical
from benchmarks.calls import NEMOTRON_TEMPLATE, build_light, call_of
from benchmarks.suites.commands import GROUPED
from benchmarks.timing import TIMING_HEADINGS, timed

GIGABYTES, SCALE, SPEED_UP = 4, 0.05, 15
COMMAND, CLEANED = "`curate build`", "With `dedup` and `decontaminate`"
UNCHANGED = "A rebuild with nothing changed"


def questions(work):
    return {
        "`curate show` on its workspace": call_of("show", "so.jsonl:1", work=work),
        "A grouped `curate sql`": call_of("sql", GROUPED, work=work),
    }


def run(bench, results):
    options, scale = bench.options, bench.large(SCALE)
    pools = (
        bench.reading(options.pools) if options.pools else bench.light_pools(bench.large(GIGABYTES))
    )
    logic = str(options.shared / "data/reasoning/logic-*")
    cleaned = bench.scratch / "cleaned.yaml"
    cleaned.write_text(
        json.dumps({"extends": "light", "dedup": True, "decontaminate": {"logic": logic}})
    )
    plain, larger = (build_light(pools, each, bench.folder) for each in (scale, scale * 1.1))
    runs = defaultdict(list)
    results.table("", *TIMING_HEADINGS)
    for _ in range(options.repeats or 3):
        runs[COMMAND].append(bench.once(plain.command))
        runs[UNCHANGED].append(timed(plain.command))
        for name, call in questions(bench.folder / "work").items():
            runs[name].append(timed(call.command))
        runs["A rebuild with budgets 10% larger"].append(timed(larger.command))
        runs["`curate.build()`"].append(bench.once(plain.api))
        runs[CLEANED].append(bench.once(build_light(pools, scale, bench.folder, cleaned).command))
    timings = {name: typical(each) for name, each in runs.items()}
    for name, timing in timings.items():
        results.row(name, *timing)

    seconds, _, memory = timings[COMMAND]
    rebuild, cleaning = (timings[name].seconds / seconds for name in (UNCHANGED, CLEANED))
    results.target(memory < 2, f"Light takes {memory:.2f} GB; under 2")
    results.target(rebuild < 0.2, f"a rebuild takes {rebuild:.2f} of the first build; under 0.2")
    results.target(cleaning <= 2, f"cleaning takes {cleaning:.2f} times as long; at most 2")
    if bench.can_run("datasets", results):
        script = options.shared / "bench/datasets_baseline.py"
        flags = [f"--scale={scale}", f"--template={NEMOTRON_TEMPLATE}", "--mode=tuned"]
        peer = bench.once([sys.executable, script, pools, bench.folder, *flags])
        results.row("The same recipe on `datasets`, tuned", *peer)
        # The peer takes minutes, in which a shared machine's speed may drift.
        later = [bench.once(plain.command) for _ in runs[COMMAND]]
        results.row(f"{COMMAND} again, after the peer", *typical(later))
        ratio = peer.seconds / typical(runs[COMMAND] + later).seconds
        text = f"Light is {ratio:.1f} times as fast as datasets; at least {SPEED_UP}"
        results.target(ratio >= SPEED_UP, text)
