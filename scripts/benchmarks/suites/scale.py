"""The whole Light mix, 10 million short documents, and 30 million stored verdicts."""

import re
import sys
import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from itertools import islice

import duckdb
from support.judge import ScriptedJudge
from support.rows import chat

import curate
from benchmarks import inputs
from benchmarks.bench import files_in, megabytes_in, warmed
from benchmarks.calls import build, build_light, call_of, source, write_recipe
from benchmarks.suites.shapes import sound_rows
from benchmarks.timing import TIMING_HEADINGS, timed

MOST_GIGABYTES, MOST_SLOWDOWN = 4, 1.3
N_DOCUMENTS, N_VERDICTS = 10_000_000, 30_000_000
CHUNK_CHARS, CHUNKS_IN_A_DOCUMENT = 100, 30
CHUNKS_TO_A_POSITIVE = 3000
N_JUDGED_DOCUMENTS = 50  # by the server, in each of two builds
SCREEN = {
    "rubric": "Give the verdict 1 if the step is wrong, and 0 if not.",
    "fields": ["reasoning"],
    "threshold": 0.5,
    "chunk_chars": CHUNK_CHARS,
    "overlap_chars": 0,
}


def run(bench, results):
    results.table("", "Input, GB", "Tokens", *TIMING_HEADINGS)
    cases = {"light": time_light, "documents": time_documents, "verdicts": time_verdicts}
    for name in filter(bench.wants, cases):
        cases[name](bench, results)


def record(bench, results, name, data, timing):
    """Returns the seconds for each gigabyte of input."""
    gigabytes = megabytes_in(data) / 1000
    query = "select sum(n_tokens)::bigint from documents where outcome = 'selected'"
    results.row(name, gigabytes, curate.query(query, work=bench.folder / "work").item(), *timing)
    text = f"{name} takes {timing.gigabytes:.2f} GB; under {MOST_GIGABYTES}"
    results.target(timing.gigabytes < MOST_GIGABYTES, text)
    return timing.seconds / gigabytes


def time_light(bench, results):
    pools = bench.options.full_pools
    if not pools:
        results.not_run("the whole Light mix", "--full-pools was not given")
        return
    tenth = bench.scratch / "tenth"
    write_first_tenths(pools, tenth)
    paces = []
    for data, scale in ((tenth, bench.large(0.1)), (pools, bench.large(1))):
        timing = bench.once(build_light(warmed(data), scale, bench.folder).command)
        paces.append(record(bench, results, f"Light at `--scale {scale:g}`", data, timing))
    slowdown = paces[1] / paces[0]
    text = f"a GB takes {slowdown:.2f} times as long as in a tenth; at most {MOST_SLOWDOWN}"
    results.target(slowdown <= MOST_SLOWDOWN, text)
    if bench.options.verify:
        out = bench.folder / "out"
        record(bench, results, "`verify` on it", out, timed(call_of("verify", out).command))


def write_first_tenths(pools, folder):
    for path in files_in(pools):
        copy = folder / path.relative_to(pools)
        copy.parent.mkdir(parents=True, exist_ok=True)
        with path.open("rb") as lines, copy.open("wb") as file:
            n_bytes = path.stat().st_size // 10
            while n_bytes > 0:
                n_bytes -= file.write(lines.readline())


def time_documents(bench, results):
    number = round(bench.large(N_DOCUMENTS))
    rows = islice(inputs.rows_of(bench, inputs.short_rows), number)
    data = bench.cached(
        f"short_rows-{number}", lambda folder: inputs.write_lines(folder / "a.jsonl", rows)
    )
    mix = write_recipe(bench.scratch / "mix.yaml", sources={"a": source(data)})
    timing = bench.once(build(mix, bench.folder).command)
    record(bench, results, f"{sound_rows(bench.folder):,} short documents", data, timing)


def time_verdicts(bench, results):
    """Every stored verdict belongs to a chunk of the mix, so the selection joins them all."""
    n_stored = max(2 * N_JUDGED_DOCUMENTS, round(bench.large(N_VERDICTS) / CHUNKS_IN_A_DOCUMENT))
    n_judged_chunks = N_JUDGED_DOCUMENTS * CHUNKS_IN_A_DOCUMENT
    n_stored_chunks = n_stored * CHUNKS_IN_A_DOCUMENT
    store = bench.scratch / "verdicts.duckdb"

    def time_build(n_documents):
        data = bench.cached(
            f"steps-{n_documents}",
            lambda folder: inputs.write_lines(folder / "a.jsonl", map(steps, range(n_documents))),
        )
        mix = write_recipe(
            bench.scratch / "mix.yaml", screens={"steps": SCREEN}, sources={"a": source(data)}
        )
        judge.asked.clear()
        return data, bench.once(build(mix, bench.folder, judge=judge.url, verdicts=store).command)

    with scripted_judge() as judge:
        time_build(N_JUDGED_DOCUMENTS)  # makes the store, and the question's key
        add_verdicts(store, n_judged_chunks, n_stored_chunks)
        data, timing = time_build(n_stored + N_JUDGED_DOCUMENTS)
    query = """select count(*) filter (outcome = 'screened_out'), (select count(*) from verdicts)
        from documents"""
    found = (*curate.query(query, work=bench.folder / "work").row(0), len(judge.asked))
    n_chunks = n_stored_chunks + n_judged_chunks
    expected = (len(range(0, n_chunks, CHUNKS_TO_A_POSITIVE)), n_chunks, n_judged_chunks)
    if found != expected:
        sys.exit(f"Exclusions, verdicts and questions were {found}, and should be {expected}.")
    record(bench, results, f"{n_stored_chunks:,} stored verdicts", data, timing)


def steps(number):
    """Its reasoning falls into chunks that `add_verdicts` can spell."""
    chunks = range(number * CHUNKS_IN_A_DOCUMENT, (number + 1) * CHUNKS_IN_A_DOCUMENT)
    return chat(f"Task {number}?", "".join(f"Step {n}".ljust(CHUNK_CHARS, ".") for n in chunks))


def add_verdicts(store, start, stop):
    with duckdb.connect(store) as connection:
        connection.execute(
            f"""insert into verdicts by name
            select
                question_key, screen, model, judged_at,
                left(sha256(rpad('Step ' || n, {CHUNK_CHARS}, '.')), 32)::uuid as chunk_key,
                if(n % {CHUNKS_TO_A_POSITIVE} = 0, 0.9, n % 997 / 10000) as probability
            from range({start}, {stop}) as numbers (n), (from verdicts limit 1)"""
        )


def probability_of(chunk):
    found = re.match(r"Step (\d+)", chunk)
    return 0.9 if found and int(found[1]) % CHUNKS_TO_A_POSITIVE == 0 else 0.01


class Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def scripted_judge():
    with Server(("127.0.0.1", 0), None) as server:

        def serve(handler):
            server.RequestHandlerClass = handler
            threading.Thread(target=server.serve_forever, daemon=True).start()
            return f"http://127.0.0.1:{server.server_port}"

        judge = ScriptedJudge(serve)
        judge.script = probability_of
        try:
            yield judge
        finally:
            server.shutdown()
