"""Split labelled texts by `group`, into one half to tune a rubric on and one to measure it on.

    uv run scripts/split_labels.py OUT FILE...

Writes OUT/tuning.jsonl, OUT/held-out.jsonl, and OUT/held-out-small.jsonl with a few of each label.
"""

import argparse
import hashlib
import json
from pathlib import Path

from xopen import xopen


def md5(text):
    return hashlib.md5(text.encode()).digest()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--per-label", type=int, default=30)
    options = parser.parse_args()
    rows = []
    for path in options.files:
        with xopen(path, encoding="utf-8") as lines:
            rows += [row for row in map(json.loads, lines) if row["label"] is not None]
    rows.sort(key=lambda row: md5(row["text"]))
    tuning, held_out = ([r for r in rows if md5(r["group"])[0] % 2 == half] for half in (0, 1))
    by_label = ([row for row in held_out if row["label"] == label] for label in (0, 1))
    small = [row for each in by_label for row in each[: options.per_label]]
    options.out.mkdir(parents=True, exist_ok=True)
    for name, part in {"tuning": tuning, "held-out": held_out, "held-out-small": small}.items():
        (options.out / f"{name}.jsonl").write_text("".join(f"{json.dumps(r)}\n" for r in part))


if __name__ == "__main__":
    main()
