"""`curate traces` beside `teich anonymize`, and what each removes.

The logs are made from real reasoning and from the source of Python's standard library.
"""

import gzip
import json
import random
import re
import sysconfig
from functools import cache, partial
from pathlib import Path

from support import logs
from support.project import json_lines
from support.rows import assistant, call, result, row, user
from support.secrets import PLACES, is_gone, secret_makers

from benchmarks.bench import megabytes_in
from benchmarks.calls import call_of
from benchmarks.inputs import Prose, sentences_in, write_lines
from benchmarks.timing import TIMING_HEADINGS, timed
from curate.redaction.documents import redact_text
from curate.redaction.policy import Policy

PERSONAL = ("EMAIL_ADDRESS", "CREDIT_CARD", "IBAN_CODE", "IP_ADDRESS", "PHONE_NUMBER")
MEGABYTES, SPEED_UP = 100, 5
N_TRACES = 50_000


def run(bench, results):
    teich = None if bench.options.no_peers else bench.options.teich
    results.table("", "MB", *TIMING_HEADINGS)
    if not teich:
        results.not_run("teich", "--teich was not given, or --no-peers was")
    if bench.wants("logs"):
        time_logs(bench, results, teich)
    if bench.wants("growth"):
        time_growth(bench, results)
    if bench.wants("removal"):
        compare_removal(bench, results, teich)


def traces_of(bench, data):
    folders = {"output_dir": bench.folder / "out", "work": bench.folder / "work"}
    return call_of("traces", input_dir=data, llm_redact=False, **folders)


def time_logs(bench, results, teich):
    for megabytes in bench.small_and_large(MEGABYTES):
        fill = partial(write_logs, made=sessions(bench.options, 20, 3000), megabytes=megabytes)
        data = bench.cached(f"logs-{megabytes:g}MB", fill)
        size = megabytes_in(data)
        command, api = bench.time_both(traces_of(bench, data))
        results.row("`curate traces`", size, *command)
        results.row("`curate.build_traces()`", size, *api)
        if teich:
            theirs = bench.once([teich, "anonymize", data, "--output", bench.folder / "out"])
            results.row("`teich anonymize`", size, *theirs)
    if teich:
        ratio = theirs.seconds / command.seconds
        text = f"traces is {ratio:.1f} times as fast as teich; at least {SPEED_UP}"
        results.target(ratio >= SPEED_UP, text)


def time_growth(bench, results):
    timings, tenth = [], 1 + int(bench.large(N_TRACES - 1) / 10)
    for number in (tenth, 10 * tenth):
        fill = partial(write_export, made=sessions(bench.options, 2, 300), number=number)
        data = bench.cached(f"traces-{number}", fill)
        timings.append(bench.time(traces_of(bench, data).command))
        results.row(f"{number:,} traces", megabytes_in(data), *timings[-1])
    growth, memory = timings[1].seconds / timings[0].seconds, timings[1].gigabytes
    results.target(
        growth <= 12, f"ten times the traces take {growth:.1f} times as long; at most 12"
    )
    results.target(memory < 2, f"{number:,} traces take {memory:.2f} GB; under 2")


def compare_removal(bench, results, teich):
    tools = {"curate": lambda texts: [redact_text(text, Policy("strict")) for text in texts]}
    if teich:
        tools["teich"] = partial(by_teich, bench, teich)
    counts = [dict(removal_counts(bench, redact)) for redact in tools.values()]
    results.table("", *tools)
    for name in counts[0]:
        results.row(name, *(each[name] for each in counts))


def by_teich(bench, teich, texts):
    bench.clear()
    paths = [bench.folder / f"{number}.jsonl" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(json_lines([{"content": text}]))
    timed([teich, "anonymize", bench.folder, "--in-place"])
    return [json.loads(path.read_bytes())["content"] for path in paths]


def removal_counts(bench, redact):
    makers = secret_makers(random.Random(bench.options.seed)).values()
    planted = [
        (s := make(), place(n, s))
        for n, make in makers
        for place in PLACES.values()
        for _ in range(10)
    ]
    people = bench.options.shared / "data/pii/presidio-first-half.json.gz"
    rows = json.loads(gzip.decompress(people.read_bytes()))
    sources = library_sources()
    sources = sources[: 1 + int(bench.large(len(sources)))]
    # In one go, as the peer takes seconds to start. Each zip below takes its own share.
    after = iter(redact([*(t for _, t in planted), *(r["full_text"] for r in rows), *sources]))

    gone = [is_gone(secret, text) for (secret, _), text in zip(planted, after, strict=False)]
    yield f"Secrets removed, of {len(gone):,}", sum(gone)

    spans = [(s, text) for r, text in zip(rows, after, strict=False) for s in r["spans"]]
    for kind in PERSONAL:
        gone = [s["entity_value"] not in text for s, text in spans if s["entity_type"] == kind]
        yield f"{kind} removed, of {len(gone):,}", sum(gone)

    changed = [
        line
        for source, text in zip(sources, after, strict=True)
        for kept in [set(text.split("\n"))]
        for line in source.split("\n")
        if line not in kept and not re.search(r"\w@[\w-]+\.\w|\b(Inc|Ltd|Corp|LLC|GmbH)\b", line)
    ]
    n_lines = sum(source.count("\n") for source in sources)
    yield f"Lines changed, of {n_lines:,} in Python's standard library", len(changed)


@cache
def library_sources():
    root = Path(sysconfig.get_path("stdlib"))
    skipped = {"site-packages", "test", "tests", "idle_test"}
    paths = (p for p in sorted(root.rglob("*.py")) if skipped.isdisjoint(p.relative_to(root).parts))
    return [path.read_text(errors="replace") for path in paths]


def sessions(options, n_calls, output_chars):
    """Without end. One in ten is the one before with a word added."""
    draw, code = random.Random(options.seed), "".join(library_sources())
    prose = Prose(sentences_in(options.shared, "reasoning/riddles-*"), draw)
    makers = list(secret_makers(draw).values())
    while True:
        turns = [user(prose(2))]
        for n in range(draw.randint(1, 2 * n_calls - 1)):
            start = draw.randrange(len(code))
            output = code[start : start + draw.randint(1, 2 * output_chars)]
            if draw.random() < 0.05:
                name, make = draw.choice(makers)
                output += "\n" + draw.choice(list(PLACES.values()))(name, make())
            asked = call({"command": f"cat /home/quill/app/{start}.py"}, "terminal", f"id{n}")
            turns += [assistant(prose(1), prose(4), tool_calls=[asked]), result(output, f"id{n}")]
        yield row(*turns, assistant(prose(3), None))
        if draw.random() < 0.11:
            yield row(*turns, assistant(f"Well. {prose(1)}", None))


def write_logs(folder, made, megabytes):
    size = number = 0
    while size < megabytes * 10**6:
        writer = (logs.claude_code, logs.codex, logs.pi)[number % 3]
        size += (folder / f"{number}.jsonl").write_bytes(
            json_lines(writer(next(made), f"s{number}"))
        )
        number += 1


def write_export(folder, made, number):
    exported = (logs.hermes_export(next(made), f"s{n}") for n in range(number))
    write_lines(folder / "export.jsonl", exported)
