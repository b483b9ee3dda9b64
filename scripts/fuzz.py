"""Fuzz curate's own parsers, under caps on time and memory.

    uv run --with atheris scripts/fuzz.py FOLDER [TARGET ...] [--seconds 60] [--seed 1]

In one pass, atheris steers mutations by coverage. The other, for targets that read text, repeats a
piece of an input, and looks for time that grows faster than the size. The shortest input for each
kind of fault is left in FOLDER, and the exit status is 1 if there is one. Recipes are only checked.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from fuzzing.runner import PASSES, one_pass
from fuzzing.targets import TARGETS


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("targets", nargs="*", default=list(TARGETS), help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, default=60, help="of CPU, for each pass")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=PASSES, help="run just this pass")
    parser.add_argument("--scratch", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.scratch:
        return one_pass(options)
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.targets:
        ways = list(PASSES) if TARGETS[name].code else ["coverage"]
        for way in filter(lambda way: options.only in (None, way), ways):
            with tempfile.TemporaryDirectory() as scratch:
                line = [sys.executable, __file__, options.folder.absolute(), name, f"--only={way}"]
                line += [f"--{key}={vars(options)[key]}" for key in ("seconds", "seed")]
                child = subprocess.run(
                    [*line, f"--scratch={scratch}"],
                    capture_output=True,
                    env=os.environ | {"PYTHONHASHSEED": "0"},
                )
                for path in Path(scratch).glob("crash-*"):
                    (options.folder / f"{name}-{path.name}.input").write_bytes(path.read_bytes())
            if child.returncode:
                sys.exit(f"{name}, {way}: {child.stderr[-3000:].decode(errors='replace')}")
            print(f"{name:12}{way:10}{int(child.stdout):10,} inputs", flush=True)
    faults = sorted(map(str, options.folder.glob("*.input")))
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main())
