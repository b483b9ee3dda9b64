"""Time the local judge beside a `create_chat_completion` loop that reasons before it scores.

    uv run --extra judge scripts/benchmark_judge.py MODEL.gguf TEXTS.jsonl

Both get the same model, threads, rubric and texts. Loading is not timed. Exits with 1 if curate
is not at least twice as fast.
"""

import argparse
import json
import sys
import time
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

import llama_cpp
import loky
import msgspec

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


def time_curate(judge, question, texts):
    list(judge.ask(question, [("", "Ready?")]))
    start = time.perf_counter()
    answers = [each for batch in judge.ask(question, enumerate(texts)) for _, each in batch]
    return time.perf_counter() - start, sum(isinstance(answer, Verdict) for answer in answers)


def time_peer(path, question, texts):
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
    print(f"The loop wrote {written:.0f} tokens a chunk.")
    return seconds, sum(reply["choices"][0]["finish_reason"] == "stop" for reply in replies)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--count", type=int, default=16)
    options = parser.parse_args()
    with options.texts.open(encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in islice(lines, options.count)]
    recipe = Judging(screens=["vea"])
    plain = question_of(recipe.screens["vea"], recipe.judge_options).unexplained()
    reasoned = replace(plain, reason_first=True)
    with closing(find_judge([str(options.model)], recipe.judge_options, Path(), None)) as judge:
        runs = {
            "verdicts": time_curate(judge, plain, texts),
            "verdicts, all explained": time_curate(judge, replace(plain, explain_from=0), texts),
            "reason first": time_curate(judge, reasoned, texts),
        }
    runs["create_chat_completion"] = time_peer(options.model, reasoned, texts)
    for name, (seconds, n_verdicts) in runs.items():
        print(f"{name:26}{seconds / len(texts):7.2f} s a chunk, {n_verdicts} verdicts")
    explaining = runs["verdicts, all explained"][0] - runs["verdicts"][0]
    print(f"{'an explanation alone':26}{explaining / len(texts):7.2f} s")
    # A reply that the loop cut short counts for it as a verdict.
    speed_up = runs["create_chat_completion"][0] / runs["verdicts"][0]
    print(f"{speed_up:.1f} times the loop's verdicts per second")
    sys.exit(speed_up < 2)


if __name__ == "__main__":
    main()
