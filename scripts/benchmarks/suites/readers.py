"""`inspect` on the same conversations in each container, dialect and agent's log.

Start-up hides the readers' own speeds, so the scan is also timed alone, on running workers. That
speed is megabytes of the file a second, and each should be half that of OpenAI-style JSONL.
"""

import json
import shutil
import sys
import time
from dataclasses import replace
from itertools import cycle, islice

import pyarrow.parquet as pq
from support.containers import CONTAINERS
from support.dialects import DIALECTS, can_hold
from support.logs import LOGS
from support.project import json_lines
from xopen import xopen

from benchmarks.calls import call_of
from curate.runtime.progress import silent
from curate.runtime.resources import Resources
from curate.runtime.session import BatchSizes, open_session
from curate.runtime.workspace import Workspace
from curate.scan.scanner import scan
from curate.scan.tables import load_facts
from curate.sources.finding.files import source_files
from curate.sources.finding.patterns import Finder, Subset
from curate.sources.reading import Reading

MEGABYTES, LEAST_SHARE = 150, 0.5
YARDSTICK = "OpenAI-style JSONL"
PLAIN_CONTAINERS = ("a.json", "indented.json", "a.csv", "a.tsv", "a.parquet", "a.arrow")
# One core unpacks each of these, so they have no target.
PACKED_CONTAINERS = ("a.jsonl.gz", "a.jsonl.zst")
EXCHANGES_IN_A_SESSION = 12


def run(bench, results):
    pools = bench.light_pools(bench.large(MEGABYTES) / 1000)
    small, large = (
        dict(cases(list(sound_rows(pools, int(megabytes * 1e6)))))
        for megabytes in bench.small_and_large(MEGABYTES)
    )
    data, speeds = bench.scratch / "data", {}

    def inspect_seconds(fill):
        shutil.rmtree(data, ignore_errors=True)
        data.mkdir()
        fill(data)
        return [timing.seconds for timing in bench.time_both(call_of("inspect", data))]

    ways = ("Small: command, s", "API, s", "Large: command, s", "API, s")
    results.table("", *ways, "MB", "Scan alone, MB/s", "Share")
    workspace = Workspace(bench.scratch / "work")
    with (
        workspace.locked(),
        open_session(workspace, Resources().allot(1 << 40), silent, BatchSizes()) as session,
    ):
        for name in (name for name in large if name == YARDSTICK or bench.wants(name)):
            seconds = [*inspect_seconds(small[name]), *inspect_seconds(large[name])]
            size = sum(map(unpacked_bytes, data.iterdir())) / 1e6
            scans = (scan_seconds(data, bench.folder / "work", session) for _ in range(3))
            speeds[name] = size / min(scans)
            results.row(name, *seconds, size, speeds[name], speeds[name] / speeds[YARDSTICK])
    shares = {n: v / speeds[YARDSTICK] for n, v in speeds.items() if n not in PACKED_CONTAINERS}
    for name in [n for n in shares if shares[n] < LEAST_SHARE] or [min(shares, key=shares.get)]:
        text = f"{name} is read at {shares[name]:.2f} of JSONL's speed; at least {LEAST_SHARE}"
        results.target(shares[name] >= LEAST_SHARE, text)


def sound_rows(pools, n_bytes):
    """An equal share of each pool, with arguments as objects."""
    paths = sorted(pools.rglob("*.jsonl"))
    for path in paths:
        with path.open("rb") as file:
            for line in file.readlines(1 + n_bytes // len(paths)):
                try:
                    row = json.loads(line)
                    yield {
                        "messages": list(map(_plain, row["messages"])),
                        "tools": row.get("tools"),
                    }
                except ValueError:
                    continue


def _plain(message):
    plain = {
        "role": message["role"].replace("developer", "system"),
        "content": message["content"] or "",
    }
    plain |= {k: message[k] for k in ("reasoning_content", "tool_call_id") if message.get(k)}
    for call in message.get("tool_calls") or ():
        arguments = call["function"]["arguments"]
        call["function"]["arguments"] = (
            json.loads(arguments) if type(arguments) is str else arguments
        )
        plain.setdefault("tool_calls", []).append(call)
    return plain


def with_text_arguments(row):
    row = json.loads(json.dumps(row))
    for call in (call for m in row["messages"] for call in m.get("tool_calls") or ()):
        call["function"]["arguments"] = json.dumps(call["function"]["arguments"])
    return row | {"tools": json.dumps(row["tools"])}


def sessions_of(rows):
    for start in range(0, len(rows), EXCHANGES_IN_A_SESSION):
        joined = rows[start : start + EXCHANGES_IN_A_SESSION]
        yield {"messages": [m for row in joined for m in row["messages"] if m["role"] != "system"]}


def written(dialect, rows):
    for row in rows:
        roles = [m["role"] for m in row["messages"] if m["role"] != "system"]
        is_regular = roles[0] == "user" and roles[-1] == "assistant"
        is_paired = roles == list(islice(cycle(["user", "assistant"]), len(roles)))
        has_text = all(m["content"] or m.get("tool_calls") for m in row["messages"])
        if is_regular and has_text and can_hold(dialect, row) and (is_paired or row["tools"]):
            yield DIALECTS[dialect](row)


def cases(rows):
    """Each is a name, and what fills a folder."""

    def lines(rows):
        return lambda folder: (folder / "a.jsonl").write_bytes(json_lines(rows))

    yield YARDSTICK, lines(rows)
    stored = list(map(with_text_arguments, rows))
    for name in (*PLAIN_CONTAINERS, *PACKED_CONTAINERS):
        yield name, lambda folder, name=name: CONTAINERS[name](folder / name, stored)
    for name in DIALECTS:
        yield name, lines(written(name, rows))
    sessions = list(sessions_of(rows))
    for name, write in LOGS.items():
        yield name, lambda folder, write=write: write(folder, sessions)


def scan_seconds(data, work, session):
    """From the path to stored facts."""
    session = replace(session, workspace=Workspace(work))
    with session.workspace.locked():
        start = time.perf_counter()
        files = source_files(Reading(), [Finder(None).match(str(data), data, Subset())], data)
        scanned = scan(session, files)
        seconds = time.perf_counter() - start
        load_facts(session, {"a": files}, scanned.facts, require_reasoning=False)
        [(share,)] = session.database.connection.sql(
            "select count(doc_id) / count(*) from facts"
        ).fetchall()
    shutil.rmtree(work)
    if share < 0.99:
        sys.exit(f"Only {share:.0%} of the rows were read.")
    return seconds


def unpacked_bytes(path):
    if path.suffix == ".parquet":
        return pq.read_table(path).nbytes
    if path.name in PACKED_CONTAINERS:
        with xopen(path, "rb") as file:
            return sum(map(len, file))
    return path.stat().st_size
