"""The local judge, beside a `create_chat_completion` loop that reasons before it scores.

Both get the same model, threads, rubric and texts. Loading is not timed.
"""

import math
import random
import time
from contextlib import closing
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import loky
import msgspec

from benchmarks.inputs import public_rows
from curate.judges.find import find_judge
from curate.judges.judge import Verdict
from curate.recipe.judging import Judging
from curate.screening.questions import question_of

TEXT = {"type": "string"}
REPLY = {
    "type": "object",
    "properties": {"reasoning": TEXT, "quote": TEXT, "verdict": {"enum": [0, 1]}},
    "required": ["reasoning", "quote", "verdict"],
}
PEER_OUTPUT_TOKENS = 200
N_TEXTS, SPEED_UP = 16, 2


def run(bench, results):
    model = bench.options.model
    if not (model and find_spec("llama_cpp")):
        results.not_run("the judge", "it needs --model and the extra `judge`")
        return
    rows = public_rows(bench.options.shared, "vea/*.jsonl.gz")
    drawn = random.Random(bench.options.seed).choices(rows, k=math.ceil(bench.large(N_TEXTS)))
    texts = [each["text"] for each in drawn]
    recipe = Judging(screens=["vea"])
    plain = question_of(recipe.screens["vea"], recipe.judge_options).unexplained()
    reasoned = replace(plain, reason_first=True)
    questions = {
        "A verdict": plain,
        "A verdict and its explanation": replace(plain, explain_from=0),
        "`reason_first`": reasoned,
    }
    results.table("", "Seconds a chunk", f"Verdicts, of {len(texts)}")
    seconds = {}
    with closing(find_judge([str(model)], recipe.judge_options, Path(), None)) as judge:
        for name, question in questions.items():
            seconds[name], n_verdicts = time_curate(judge, question, texts)
            results.row(name, seconds[name] / len(texts), n_verdicts)
    if bench.can_run("llama_cpp", results):
        theirs, n_verdicts, n_tokens = time_peer(model, reasoned, texts)
        name = f"The loop, which wrote {n_tokens:.0f} tokens a chunk"
        results.row(name, theirs / len(texts), n_verdicts)
        # A reply that the loop cut short counts for it as a verdict.
        ratio = theirs / seconds["A verdict"]
        text = f"the judge is {ratio:.1f} times as fast as the loop; at least {SPEED_UP}"
        results.target(ratio >= SPEED_UP, text)


def time_curate(judge, question, texts):
    list(judge.ask(question, [("", "Ready?")]))
    start = time.perf_counter()
    answers = [each for batch in judge.ask(question, enumerate(texts)) for _, each in batch]
    return time.perf_counter() - start, sum(isinstance(answer, Verdict) for answer in answers)


def time_peer(path, question, texts):
    import llama_cpp

    threads = dict.fromkeys(["n_threads", "n_threads_batch"], loky.cpu_count())
    model = llama_cpp.Llama(
        str(path), n_ctx=4096, n_gpu_layers=-1, flash_attn=True, verbose=False, **threads
    )

    def ask(text):
        return model.create_chat_completion(
            msgspec.to_builtins(question.messages(text)),
            temperature=0,
            max_tokens=PEER_OUTPUT_TOKENS,
            response_format={"type": "json_object", "schema": REPLY},
        )

    ask("Ready?")
    start = time.perf_counter()
    replies = list(map(ask, texts))
    seconds = time.perf_counter() - start
    written = sum(reply["usage"]["completion_tokens"] for reply in replies) / len(texts)
    return (
        seconds,
        sum(reply["choices"][0]["finish_reason"] == "stop" for reply in replies),
        written,
    )
