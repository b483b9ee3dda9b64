"""Time curate's features, and the tools that do the same jobs.

    uv run --group bench scripts/benchmark.py [--only SUITE,...]

Prints Markdown tables, and exits with 1 if a target is missed. `scale` runs only when it is named,
and `judge` when a model is given.
"""

import argparse
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests"))  # `support` writes each container, dialect and log

USUAL_SUITES = ("light", "readers", "shapes", "commands", "peers", "traces")
SUITES = (*USUAL_SUITES, "judge", "scale")


def path(text):
    return Path(text).absolute()


def parse_options():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--only", type=lambda text: text.split(","), help=f"any of {','.join(SUITES)}")
    add("--cases", default="", metavar="REGEX", help="only the cases whose names match")
    add("--size", type=float, default=1, help="multiplies the large inputs and their budgets")
    add("--seed", type=int, default=1)
    add(
        "--repeats",
        type=int,
        help="runs for a median (3 in light, else 1); Light's peer and `scale` run once",
    )
    add("--no-peers", action="store_true", help="time curate alone")
    add("--shared", type=path, default=ROOT.parent / "shared", help="holds bench/ and data/")
    add("--cache", type=path, default=ROOT / ".benchmark", help="keeps the generated inputs")
    add("--pools", type=path, help="light: 4 GB from make_pools.py, instead of generated ones")
    add("--teich", type=path, help="traces: the peer's executable")
    add("--model", type=path, help="judge: a GGUF file")
    add("--full-pools", type=path, help="scale: pools that can fill the whole Light mix")
    add("--verify", action="store_true", help="scale: also verify that mix")
    options = parser.parse_args()
    options.only = options.only or [*USUAL_SUITES, *["judge"] * bool(options.model)]
    if unknown := set(options.only) - set(SUITES):
        parser.error(f"there is no suite {min(unknown)!r}; choose from {', '.join(SUITES)}")
    if options.size <= 0 or (options.repeats is not None and options.repeats < 1):
        parser.error("--size and --repeats must be above 0")
    if not (options.shared / "data").is_dir():
        parser.error(f"{options.shared} has no data/; name the public test data with --shared")
    for given in (options.pools, options.teich, options.model, options.full_pools):
        if given and not given.exists():
            parser.error(f"{given} does not exist")
    return options


def main():
    from benchmarks.bench import Bench
    from benchmarks.results import Results

    options, results = parse_options(), Results()
    os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"  # or `datasets` reports each load to a server
    options.cache.mkdir(parents=True, exist_ok=True)
    results.introduce(options)
    for name in options.only:
        with (
            tempfile.TemporaryDirectory(prefix="scratch-", dir=options.cache) as scratch,
            results.section(name),
        ):
            os.environ["CURATE_VERDICTS"] = str(Path(scratch, "verdicts.duckdb"))
            import_module(f"benchmarks.suites.{name}").run(Bench(options, Path(scratch)), results)
    results.conclude()
    sys.exit(bool(results.missed))


if __name__ == "__main__":
    main()
