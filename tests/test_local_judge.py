"""Real builds through llama-cpp-python. The model is no judge, so most tests lower the gate."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from support.hub import hub_handler
from support.processes import are_gone, llama_process, wait_for
from support.rows import chat, routed

from curate.judges.question import Question

NO_GATE = {"min_recall": 0, "min_specificity": 0}
BRIEF = {"rubric": "Is the writer being tested?", "examples": [], "calibration": []}
UNEXPLAINED = {"vea": BRIEF | {"threshold": 1}}


def scores(project):
    return project.column("vea_score")[1:]


def test_the_default_gate_refuses_the_small_model(project, gguf):
    project.write([chat(), *routed("")])
    build = project.recipe(screens=["vea"]).start("--judge", gguf)
    message = build.communicate()[1]
    assert build.returncode == 1
    assert "The judge smol.gguf runs on " in message
    assert "smol.gguf is refused" in message and "of 10 positive examples" in message
    assert not project.out.exists()
    project.recipe(screens={"vea": {"read": "hits"}}, judge_options=NO_GATE).build(judge=gguf)
    assert len(project.exported("vea_judge")) == 1


@pytest.mark.parametrize("reason_first", [False, True])
def test_an_excluded_document_has_reasoning_and_a_true_quote(project, gguf, reason_first):
    rows = [chat(), *routed('He said "水\\" </s> [INST].', "It is\na test.")]
    keys = {"screens": {"vea": BRIEF | {"threshold": 0}}, "judge": str(gguf)}
    outcomes = project.run(rows, judge_options={"reason_first": reason_first}, **keys)
    assert outcomes == ["selected", "screened_out", "screened_out"]
    for excluded in project.exported("vea_excluded"):
        [reasoning], [quote] = excluded["vea_judge_reasoning"], excluded["vea_judge_quotes"]
        assert reasoning and quote and quote in excluded["messages"][1]["reasoning_content"]
        assert 0 < excluded["vea_score"] < 1
    assert not llama_process(psutil.Process())


def test_batched_verdicts_are_those_of_a_plain_run_of_the_whole_prompt(project, gguf):
    import llama_cpp

    rows = [chat(), *routed("Yes, I am being tested.", "2 + 2 = 4", "No. " * 99)]
    project.run(rows, screens=UNEXPLAINED, judge=str(gguf), judge_options={"concurrency": 2})
    model = llama_cpp.Llama(str(gguf), n_ctx=1024, logits_all=True, verbose=False)
    question = Question(BRIEF["rubric"], (), False, 1800, None)
    for at in range(3):
        turns = question.messages(rows[at + 1]["messages"][1]["reasoning_content"])
        prompt = "".join(f"<|im_start|>{m.role}\n{m.content}<|im_end|>\n" for m in turns)
        prompt += '<|im_start|>assistant\n{"verdict": '
        model.reset()
        model.eval(model.tokenize(prompt.encode(), special=True))
        zero, one = model.scores[model.n_tokens - 1][model.tokenize(b"01")]
        score = scores(project)[at]
        assert np.log(score / (1 - score)) == pytest.approx(one - zero, abs=0.2)


def test_chunks_of_many_tokens_take_turns(project, gguf):
    screens = {"vea": UNEXPLAINED["vea"] | {"chunk_chars": 200}}
    project.write([chat(), *routed(*[f"{n}" + "水" * 150 for n in range(6)])])
    project.recipe(screens=screens, judge_options={"max_output_tokens": 1}).build(judge=gguf)
    assert len(project.stored_verdicts()) == 6


def test_a_reply_that_reaches_its_allowance_is_no_verdict(project, gguf):
    project.write([chat(), *routed("")])
    project.recipe(
        screens=UNEXPLAINED, judge_options={"reason_first": True, "max_output_tokens": 4}
    )
    assert "max_output_tokens (4)" in project.refusal(judge=gguf)


def start_judging(project, gguf, **options):
    """A build that has stored its first verdicts and has more to ask, and its subprocess."""
    project.write([chat(), *routed(*[f"{n} " + "Hm. " * 20 for n in range(16)])])
    project.recipe(screens=UNEXPLAINED, judge_options={"concurrency": 1} | options)
    build = project.start("--judge", gguf)
    stored = wait_for(project.stored_verdicts)
    return build, llama_process(build), stored


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "hung"])
def test_a_failed_subprocess_is_replaced(project, gguf, fault):
    build, subprocess_, _ = start_judging(project, gguf, timeout_seconds=10)
    subprocess_.send_signal(fault)
    assert "Restarting the judge" in build.communicate()[1]
    assert project.column("outcome") == ["selected"] * 17
    assert len(project.stored_verdicts()) == 16
    assert are_gone([subprocess_])


@pytest.mark.parametrize("is_hung", [False, True])
def test_a_killed_build_leaves_no_process_and_loses_no_verdict(project, gguf, is_hung):
    build, subprocess_, stored = start_judging(project, gguf)
    family = build.children(recursive=True)
    if is_hung:
        subprocess_.suspend()
        wait_for(lambda: subprocess_.status() == psutil.STATUS_STOPPED)
    build.kill()
    build.wait()
    wait_for(lambda: are_gone(family), seconds=20)
    assert not project.out.exists()
    assert project.build(judge=gguf).manifest.n_documents == 17
    assert len(project.stored_verdicts()) == 16 and set(stored) <= set(project.stored_verdicts())


def test_a_subprocess_that_keeps_dying_stops_the_build(project, gguf):
    build, _, stored = start_judging(project, gguf)

    def kill_it_again():
        if victim := llama_process(build):
            victim.kill()
        return build.poll() is not None

    wait_for(kill_it_again)
    assert "plain sentence unanswered: its process died" in build.communicate()[1]
    assert not project.out.exists() and set(stored) <= set(project.stored_verdicts())


def test_a_subprocess_without_memory_stops_the_build(project, gguf):
    project.write([chat(), *routed("")])
    screens = {"vea": BRIEF | {"chunk_chars": 200_000}}  # 18 GB of cache for a single chunk
    build = project.recipe(screens=screens, judge_options={"concurrency": 255}).start(
        "--judge", gguf
    )
    build.rlimit(psutil.RLIMIT_AS, (12 << 30, 12 << 30))
    assert "unanswered: llama.cpp has no memory" in build.communicate()[1]
    assert not project.out.exists()


def test_a_model_whose_logits_are_nonsense_admits_nothing(project, gguf):
    import gguf as library

    broken = project.folder / "broken.gguf"
    broken.write_bytes(gguf.read_bytes())
    tensors = {tensor.name: tensor for tensor in library.GGUFReader(broken, "r+").tensors}
    tensors["output_norm.weight"].data[:] = 0
    project.write([chat(), *routed("", "")])
    assert "gave 0 and 1 a probability of" in project.recipe(screens=UNEXPLAINED).refusal(
        judge=broken
    )
    assert project.stored_verdicts() == []


def test_a_missing_or_damaged_file_is_named(project, gguf):
    project.write([chat(), *routed("")])
    project.recipe(screens=UNEXPLAINED)
    (project.folder / "cut.gguf").write_bytes(gguf.read_bytes()[:5_000_000])
    assert "cut.gguf: llama.cpp cannot load it" in project.refusal(judge="cut.gguf")
    assert 'Did you mean "cut.gguf"?' in project.refusal(judge="cat.gguf")
    assert "is no GGUF file" in project.refusal(judge="data.jsonl")


def test_a_sharded_model_comes_from_the_hub_after_its_size_is_told(project, gguf, serve):
    script = Path(__file__).parents[1] / "scripts/make_gguf.py"
    subprocess.run([sys.executable, script, "m-Q8_0.gguf", "--tensors-per-shard=150"], check=True)
    files = {f"Q8_0/{path.name}": path.read_bytes() for path in project.folder.glob("*.gguf")}
    url = serve(hub_handler("lab/judge", {"a" * 40: files | {"m-Q4_K.gguf": b"GGUF"}}))
    environment = {k: v for k, v in os.environ.items() if not k.startswith("HF_")}
    environment |= {"HF_ENDPOINT": url, "HF_HOME": project.folder / "hf"}
    project.write([chat(), *routed("")])
    project.recipe(screens=UNEXPLAINED)

    def build(reference):
        return project.command("build", "mix.yaml", "--judge", reference, env=environment)

    assert "m-Q4_K.gguf" in build("lab/judge").stderr
    first = build("lab/judge:Q8_0")
    assert len(files) == 2 and "2 documents" in first.stdout
    assert "a download of 0.1 GB" in first.stderr and "--judge FILE.gguf" in first.stderr
    assert "download" not in build(f"hf://lab/judge/{max(files)}").stderr
    assert len(project.stored_verdicts()) == 1
