"""`curate traces`, from logs to files."""

import json
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import datasets
import duckdb
import pyarrow.parquet as pq
import pytest
from ruamel.yaml import YAML
from support import logs
from support.logs import HermesDatabase
from support.ollama import ScriptedOllama
from support.oracle import trl_template
from support.rows import assistant, call, chat, numbered, result, row, system, tool_chat, user
from support.secrets import secret_makers
from transformers.utils.chat_template_utils import render_jinja_template

import curate
from curate.traces.scenarios import CATEGORIES


@pytest.fixture
def ollama(serve):
    return ScriptedOllama(serve)


def all_that_is_stored(*folders):
    """Every byte, and every value that compression could hide."""
    texts = []
    for path in (p for folder in folders for p in folder.rglob("*") if p.is_file()):
        texts += [path.name, path.read_bytes().decode(errors="replace")]
        if path.suffix == ".parquet":
            texts.append(str(pq.read_table(path).to_pylist()))
        if path.suffix == ".duckdb":
            with duckdb.connect(path, read_only=True) as database:
                tables = database.sql("show tables").fetchall()
                texts += [str(database.sql(f"from {name}").fetchall()) for (name,) in tables]
    return "\n".join(texts).lower()


def leaky_logs(project):
    key = secret_makers(random.Random(9))["github"][1]()
    tool = {"name": "look_up", "description": "Reads /home/zinnia.", "parameters": {"x": key}}
    asking = assistant(
        None, f"Use {key}.", tool_calls=[call({"auth": json.dumps({"t": key})}, id=key)]
    )
    turns = [system("For zinnia."), user("Try tulipbed; ann@b.org") | {"name": "zinnia"}, asking]
    turns += [result(f'{{"error": "PASSWORD=tulipbed {key}"}}', key), assistant("Done, Zinnia.")]
    rows = [row(*turns, tools=[tool], session_id="zinnia-1", note=key), row({"role": "ann@b.org"})]
    project.write(rows, "logs/zinnia/ann@b.org.jsonl")
    project.write([chat()], "logs/other.jsonl")
    return [key.lower(), "zinnia", "tulipbed", "ann@b.org"]


def test_nothing_found_reaches_a_file_the_log_or_the_workspace(project, ollama):
    secrets = leaky_logs(project)
    options = [
        "--output-dir=out",
        "--work=work",
        "--export-scenarios",
        f"--ollama-url={ollama.url}",
    ]
    run = project.command("traces", "--input-dir=logs", *options)
    assert run.returncode == 0, run.stderr
    seen = (
        all_that_is_stored(project.out, project.work)
        + (run.stdout + run.stderr + str(ollama.requests)).lower()
    )
    assert [secret for secret in secrets if secret in seen] == []
    assert re.search(
        r"\[USER_1\]-1#\w+: error_class tool_failure; quality 0\.\d\d; redacted 1 email", run.stderr
    )
    counts = dict(project.query("select kind, n_removed from redactions"))
    assert counts == {"email": 1, "password": 2, "secret": 4, "user": 4}
    assert project.query("select count(*) from documents where quality_score > 0.1") == [(2,)]


def test_a_mix_can_redact_and_score(project):
    secrets = leaky_logs(project)
    steps = {"redact": {"remove": ["Done"]}, "score": True, "carry": ["note"]}
    project.recipe({"path": "logs", "where": "error_class <> 'none'", **steps}).build()
    [shipped] = project.exported()
    assert shipped["messages"][-1]["content"] == "[WORD_1], [USER_1]."
    assert 0 < shipped["quality_score"] < 1 and shipped["note"] == "[SECRET_1]"
    seen = all_that_is_stored(project.out, project.work)
    assert [secret for secret in [*secrets, '"done"'] if secret in seen] == []


def test_a_secret_goes_from_a_sessions_parent_and_children_too(project):
    marked, bare = chat("password = 'tulipbed'"), chat("Try tulipbed there.")
    database = HermesDatabase(project.folder / "logs/state.db")
    database.add("p", bare["messages"])
    database.add("c", marked["messages"], parent_session_id="p")
    child = logs.hermes_export(chat("Is it tulipbed, then?"), "d") | {"parent_session_id": "q"}
    project.write([child, logs.hermes_export(marked, "q")], "logs/export.jsonl")
    project.write(logs.claude_code(marked, "s"), "logs/s.jsonl")
    project.write(
        logs.claude_code(chat("Use tulipbed now."), "t"), "logs/s/subagents/agent-a.jsonl"
    )
    assert {"p", "d", "t"} <= project.traces(input_dir="logs").keys()
    assert "tulipbed" not in all_that_is_stored(project.out, project.work)


def test_a_rerun_leaves_no_older_file_with_a_removed_word(project):
    project.traces([chat("Project Bluebird?")], export_scenarios=True)
    project.traces(input_file="logs.jsonl", remove_words=["bluebird"])
    assert "bluebird" not in all_that_is_stored(project.out)


def test_the_shared_logs_load_in_datasets_and_render(project, shared):
    kept = project.traces(input_dir=shared / "data/sessions")
    assert kept["20260501_102000_aaaa10"]["error_class"] == "safety_refusal"
    assert kept["20260501_092000_aaaa03"]["error_class"] == "tool_failure"
    assert "[image]" in kept["20260501_094000_aaaa06"]["messages"][1]["content"]
    fix = kept["20260501_090000_aaaa01"]
    assert fix["tags"] == ["tool-use", "reasoning"] and fix["quality_score"] > 0.85
    for part in ("@dataclass", "4.10.0.84", "9fceb02d0ae598e95dc970b", "/home/[USER_1]/ledger"):
        assert part in str(fix["messages"])
    assert not re.search("zinnia|test_user", all_that_is_stored(project.out, project.work))

    (project.out / "dataset_card.md").rename(project.out / "README.md")
    loaded = datasets.load_dataset(str(project.out), split="train", cache_dir="cache")
    template = trl_template("qwen3").read_text()
    for trace in loaded:
        messages = [{k: v for k, v in m.items() if v is not None} for m in trace["messages"]]
        [text], _ = render_jinja_template([messages], trace["tools"], chat_template=template)
        assert all(m["content"].strip() in text for m in messages)
    assert len(loaded) == len(
        datasets.load_dataset(str(project.out), "sharegpt", cache_dir="cache")["train"]
    )
    again = [curate.inspect(project.out / name) for name in ("data.jsonl", "sharegpt.jsonl")]
    assert again[0].lengths["messages"] == again[1].lengths["messages"]
    assert again[0].n_with_tool_calls == again[1].n_with_tool_calls > 15


def test_a_column_that_only_a_late_trace_has_still_loads(project):
    plain = [chat(f"Question {n} of {n * n}?", None) for n in range(300)]
    project.traces([*plain, tool_chat({"city": "Oslo"})])
    for name in ("data.jsonl", "sharegpt.jsonl"):
        files = str(project.out / name)
        assert (
            len(
                datasets.load_dataset("json", data_files=files, chunksize=4096, cache_dir="cache")[
                    "train"
                ]
            )
            == 301
        )


def test_the_card_counts_and_never_filters(project):
    assert (
        len(project.traces([*numbered(3), chat(answer="I can't help with that.")], min_quality=1))
        == 4
    )
    card = (project.out / "dataset_card.md").read_text()
    assert "Traces below 1: 4 (100.0%)" in card and "| `safety_refusal` | 1 | 25.0% |" in card
    assert "The LLM pass did not run" in card
    for snippet in re.findall(r"```yaml\n(.*?)```", card, re.DOTALL):
        [entry] = YAML(typ="safe").load(snippet)["datasets"]
        assert entry["type"] == "chat_template"
        assert entry["field_messages"] in project.lines(entry["path"])[0]


def test_a_home_gives_only_logs_and_one_session_can_be_chosen(project, monkeypatch):
    database = HermesDatabase(project.folder / ".hermes/state.db")
    database.add("20260501_one", chat("One?")["messages"])
    database.add("20260501_two", chat("Two and more?")["messages"])
    database.add("20260501_none", [])
    project.write([chat("Private?")], ".hermes/memories/notes.jsonl")
    assert len(project.traces(input_dir=".hermes")) == 2
    assert project.column("outcome") == ["selected", "selected", "empty"]
    monkeypatch.setenv("HERMES_HOME", str(project.folder / ".hermes"))
    assert list(project.traces(session_id="two")) == ["20260501_two"]
    with pytest.raises(curate.CurateError, match="No trace was found"):
        project.traces(session_id="three")
    assert len(project.lines("data.jsonl")) == 1


def test_the_model_removes_names_but_not_code(project, ollama):
    ollama.models += [{"name": "tiny", "size": 10**9, "remote_host": "https://example.com"}]
    ollama.finds(
        **{
            "Ada Quill": "name",
            "user_id": "user",
            "9fceb02d": "secret",
            "Absent": "name",
            "Zorblax Dynamics": "company",
            "Money": "name",
        }
    )
    [trace] = project.traces(
        [chat("Ada Quill of Zorblax Dynamics set user_id in 9fceb02d: Money(1)")],
        ollama_url=ollama.url,
    ).values()
    assert (
        trace["messages"][0]["content"]
        == "[NAME_1] of [COMPANY_1] set user_id in 9fceb02d: Money(1)"
    )
    assert {request["model"] for request in ollama.requests} == {"small:1b"}
    assert "The LLM pass ran" in (project.out / "dataset_card.md").read_text()


def test_the_models_finds_go_when_short_or_escaped(project, ollama):
    ollama.finds(**{"Acme": "company", r"Jos\u00e9 Quill": "name"})
    prompt = json.dumps({"owner": "José Quill", "at": "Acme"})
    [trace] = project.traces([chat(prompt)], ollama_url=ollama.url).values()
    assert trace["messages"][0]["content"] == '{"owner": "[NAME_1]", "at": "[COMPANY_1]"}'


def test_a_server_that_was_given_up_is_asked_again_by_the_next_run(project, ollama):
    def hang_up(text):
        raise ConnectionError

    ollama.answer = hang_up
    project.traces(numbered(5), ollama_url=ollama.url, workers=1)
    assert len(ollama.requests) == 3
    ollama.finds()
    project.traces(input_file="logs.jsonl", ollama_url=ollama.url, workers=1)
    assert "The LLM pass ran" in (project.out / "dataset_card.md").read_text()


def test_a_model_that_fails_is_reported_and_asked_again(project, ollama):
    ollama.answer = lambda text: "Sorry." if "Ada" in text else '{"found": []}'
    project.write([chat("Ask Ada Quill."), chat("Another thing?")])
    assert len(project.traces(input_file="data.jsonl", ollama_url=ollama.url)) == 2
    assert "answered for 1 of 2 traces" in (project.out / "dataset_card.md").read_text()
    project.recipe({"redact": {"ollama": ollama.url}}).build(out="mix")
    assert project.column("outcome") == ["unredacted", "selected"]
    ollama.finds(**{"Ada Quill": "name"})
    assert project.build(out="mix").manifest.n_documents == 2
    assert "Ada" not in str(project.traces(input_file="data.jsonl", ollama_url=ollama.url))


def test_logs_go_to_no_other_machine_unasked(project, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", "elsewhere.invalid")
    with pytest.raises(curate.CurateError, match="names another machine"):
        project.traces([chat()])


def test_scenarios_are_distinct_prompts_with_their_neighbours(project):
    prompts = {
        "Fix this Python <b>function</b>.": "coding",
        "Write a poem about rain.": "creative",
        "Why did the Roman empire fall?": "history",
        "Ask me questions about my trip.": "multi_turn",
        "Hello there.": "general",
    }
    longer = row(
        user("Hello  there."),
        assistant("Hi, friend.", None),
        user("Is free will real?"),
        assistant("Maybe."),
    )
    project.traces([*map(chat, prompts), longer], export_scenarios=True)
    *first, last = project.lines("scenarios.jsonl")
    assert {each["scenario"]: each["category"] for each in first} == prompts
    assert (last["category"], last["context"], last["turn_count"]) == (
        "philosophy",
        ["Hello  there."],
        2,
    )
    assert (
        "## coding (1)\n\n- **low:** Fix this Python \\<b\\>"
        in (project.out / "scenarios.md").read_text()
    )


def test_scenarios_and_mock_logs_come_from_templates(project):
    assert project.command("traces", "--generate-scenarios=500", "--output-dir=out").returncode == 0
    made = project.lines("scenarios.jsonl")
    assert len({each["scenario"] for each in made}) == 500
    assert {each["category"] for each in made} == set(CATEGORIES) - {
        "science",
        "history",
        "business",
        "philosophy",
        "general",
    }
    kept = project.traces(generate_mock=True)
    assert len(kept) > 30 and "mock_user" not in str(kept)

    script = Path(__file__).parents[1] / "scripts/generate_traces.py"
    subprocess.run(
        [sys.executable, script, "200", "--multi-turn", "--output=out/made.jsonl"], check=True
    )
    turns = Counter(
        sum(m["role"] == "user" for m in s["messages"]) for s in project.lines("made.jsonl")
    )
    assert turns == {1: 140, 2: 60}
