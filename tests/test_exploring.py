import csv
import json
import os
import pty
import re
import select
import shutil
import subprocess
import termios
from contextlib import contextmanager

import polars as pl
import pytest
from support import oracle
from support.processes import wait_for
from support.project import CURATE, Project
from support.rows import assistant, chat, numbered, routed, row, tool_chat, user

import curate


def test_sql_prints_each_format(project):
    project.run([chat('=1+1, "said"\n[bold]\x1b[2J')])
    query = "select messages[1].content as text, source_row from candidates"

    def printed(layout):
        return project.command("sql", query, "--work", "work", "--format", layout).stdout

    text = '=1+1, "said"\n[bold]\x1b[2J'
    assert json.loads(printed("json")) == [{"text": text, "source_row": 1}]
    assert list(csv.reader(printed("csv").splitlines(True)))[1] == [f"'{text}", "1"]
    assert r"[bold]\x1b[2J" in printed("table")


def test_sql_answers_at_every_stage_of_a_long_build(project, monkeypatch):
    monkeypatch.setattr("curate.pipeline._LONG_SCAN_SECONDS", 0)
    seen = {}

    @contextmanager
    def progress(stage, total, unit):
        query = "select distinct outcome from documents"
        answer = project.command("sql", query, "--work", "work", "--format", "json")
        seen[stage] = [row["outcome"] for row in json.loads(answer.stdout)]
        yield lambda amount: None

    project.write(numbered(3))
    project.recipe().build(progress=progress)
    assert seen.pop("Exporting") in (["pending"], ["selected"])  # the two are written side by side
    assert seen == {"Scanning": [], "Measuring": ["pending"]}


def test_sql_answers_while_the_judge_works(project, judge):
    seen = []

    def script(text):
        answer = project.command("sql", "select count(*) from documents", "--work", "work")
        seen.append(answer.stdout.split()[-1])
        return 0.01

    judge.script = script
    assert project.run(routed("Maybe."), screens=["vea"], judge=judge.url) == ["selected"]
    assert set(seen) <= {"0", "1"} and seen[-1] == "1"


def test_results_are_written_to_files(project):
    project.run([chat("=1+1")])
    query = "select messages[1].content as text, sum(source_row) as n from candidates group by all"
    for name in ("a.parquet", "new/a.csv", "a.jsonl"):
        assert project.command("sql", query, "--work", "work", "--out", name).returncode == 0
    frame = pl.read_parquet("a.parquet")
    assert (frame.rows(), frame["n"].dtype) == ([("=1+1", 1)], pl.Int64)
    assert pl.read_csv("new/a.csv").rows() == [("'=1+1", 1)]
    assert pl.read_ndjson("a.jsonl").rows() == [("=1+1", 1)]

    before = project.files(), (project.folder / "data.jsonl").read_bytes()
    for name in ("data.jsonl", "out/outcomes.parquet", "out/a/more.parquet"):
        assert "--out" in project.command("sql", query, "--work", "work", "--out", name).stderr
    assert (project.files(), (project.folder / "data.jsonl").read_bytes()) == before
    commented = "select prompt_of(messages) from candidates; -- all of them"
    project.command("sql", commented, "--work", "work", "--out", "a.parquet")
    assert pl.read_parquet("a.parquet").rows() == [("=1+1",)]

    failing = "select if(range < 900000, 1, error('late')) from range(1000000)"
    assert "late" in project.command("sql", failing, "--work", "work", "--out", "a.jsonl").stderr
    assert pl.read_ndjson("a.jsonl").rows() == [("=1+1", 1)]
    assert not list(project.folder.glob(".curate-*"))


class Terminal:
    """A program at a terminal, with someone typing."""

    def __init__(self, line, home):
        self.keyboard, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (40, 120))
        environment = os.environ | {"HOME": str(home), "TERM": "xterm"}
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
        self.process = subprocess.Popen(line, env=environment, **streams)
        os.close(theirs)

    def type(self, keys, until):
        os.write(self.keyboard, keys.encode())
        shown = bytearray()

        def has_come():
            while select.select([self.keyboard], [], [], 0)[0]:
                shown.extend(piece := os.read(self.keyboard, 1 << 16))
                # The shell asks a terminal for its colours and its cursor's place.
                for question, answer in ((b"[6n", b"[1;80R"), (b"[c", b"[?1;2c")):
                    os.write(self.keyboard, (b"\x1b" + answer) * piece.count(b"\x1b" + question))
            return re.search(until.encode(), shown, re.DOTALL)

        try:
            wait_for(has_come, 20)
        except AssertionError:
            pytest.fail(f"{until!r} is not in {bytes(shown[-2000:])}")


def test_the_shell_completes_remembers_and_lets_a_build_pass(project):
    project.run(numbered(3))
    count = "select 'rows:' || count(messages) from candid"
    shell = Terminal([CURATE, "sql", "--work", "work"], project.folder)
    try:
        shell.type("", until=" D ")
        shell.type(f"{count}\t", until="candidates")
        shell.type(";\r", until="rows:3.* D ")
        shell.type("delete from documents;\r", until="read-only.* D ")
        assert project.run(numbered(5)) == ["selected"] * 5
        shell.type("\x1b[A\x1b[A\r", until="rows:3.* D ")
        os.write(shell.keyboard, b"\x04")
        shell.process.wait(30)
    finally:
        shell.process.kill()
    assert count in (project.folder / ".duckdb_history").read_text()


def test_every_column_is_documented_in_the_database(project, judge):
    project.run(routed("P=0.9", "No."), {"score": True}, screens=["vea"], judge=judge.url)
    curate.load(work=project.work)
    with curate.open_workspace(project.work) as workspace:
        glossary = workspace.table("glossary").collect()
        columns = {(t, c) for t in workspace.tables for c in workspace.table(t).collect_schema()}
    assert set(glossary.select("table_name", "column_name").rows()) == columns
    assert not glossary.filter(pl.col("meaning").str.contains("recipe carries")).rows()
    assert {"loaded", "candidates", "screenings"} < set(glossary["table_name"])


def test_the_views_sum_up_the_pools(project):
    project.run([b"{", row(user()), *numbered(5)], {"budget": "2 rows"})
    assert project.query("select outcome, n_rows, n_left from funnel") == [
        ("unreadable", 1, 6),
        ("no_answer", 1, 5),
        ("over_budget", 3, 2),
        ("selected", 2, 2),
    ]
    tokens = sum(each["n_tokens"] for each in project.exported())
    assert project.query("from pools") == [("a", 7, 5, 2, tokens, 2, "rows", 2, 11, 8)]


def test_frames_are_lazy_can_be_joined_and_outlast_a_build(project):
    project.run(numbered(4)[::-1], {"budget": "3 rows"})
    with curate.open_workspace(project.work) as workspace:
        pool, texts = workspace.pool("a"), workspace.table("candidates")
        project.run(numbered(6))
        assert project.query("select count(*) from documents") == [(6,)]
        assert pool.select("source_row").collect()["source_row"].to_list() == [4, 3, 2, 1]
        assert pool.filter(pl.col("rank") > 2).head(1).collect()["source_row"].to_list() == [2]
        assert pool.head(2).filter(pl.col("rank") > 1).collect()["source_row"].to_list() == [3]
        joined = pool.join(texts, on="doc_id").join(
            pool.filter(pl.col("rank") > 1), on="doc_id", how="semi"
        )
        assert joined.select(pl.len()).collect().item() == 2
        with pytest.raises(curate.CurateError, match='Did you mean "funnel"'):
            workspace.table("funel")


def test_decoded_rows_are_what_transformers_takes(project):
    project.run([chat(), tool_chat({"city": "Oslo", "unit": None, "arguments": []})])
    plain, calling = map(curate.decode, project.exported())
    assert plain == {"messages": chat()["messages"], "tools": None}
    arguments = calling["messages"][1]["tool_calls"][0]["function"]["arguments"]
    assert arguments == {"city": "Oslo", "unit": None, "arguments": []}
    template = (project.out / "chat_template.jinja").read_text()
    encoded = oracle.load_tokenizer(str(project.tokenizer)).apply_chat_template(
        calling["messages"], tools=calling["tools"], chat_template=template
    )
    assert len(encoded["input_ids"]) == project.exported()[1]["n_tokens"]


@pytest.mark.parametrize(
    "value", [{}, None, "text", {"messages": None}, {"messages": [[{"role": "user"}]]}]
)
def test_decode_says_what_is_no_row(value):
    with pytest.raises(curate.CurateError, match="not a row of an export"):
        curate.decode(value)


def test_a_query_that_needs_no_text_opens_none(project):
    project.run(numbered(2))
    for listing in ("SHOW TABLES", "select table_name from information_schema.tables"):
        assert ("candidates",) in project.query(listing)
    for part in project.work.glob("curate-cache/candidates/*/*.parquet"):
        part.write_bytes(b"damaged")
    assert project.query("select count(*) from documents") == [(2,)]
    assert project.query("select prompt_of([{role: 'user', content: 'Hi'}])") == [("Hi",)]
    with pytest.raises(curate.CurateError, match="parquet"):
        project.query("from candidates")


def test_load_counts_rows_that_the_build_never_measured(project):
    rows = [*numbered(30), row(assistant()), b"{", chat("Who is Qwen?")]
    prompts = {"prompts": ["Be brief."]}
    rules = {"forbidden_names": ["Qwen"]}
    project.run(rows, {"budget": "2 rows"}, system_prompts=prompts, rules=rules)
    with pytest.raises(curate.CurateError, match="`curate load SOURCE` makes"):
        project.query("from loaded")

    with pytest.raises(curate.CurateError, match='has no source "b"'):
        curate.load("a", "b", work=project.work)
    [loaded] = curate.load("a", work=project.work)
    found = curate.query("from loaded order by source_row", work=project.work).to_dicts()
    assert [each["source_row"] for each in found] == [*range(1, 32), 33]
    assert (loaded.n_rows, loaded.n_tokens) == (32, sum(each["n_tokens"] for each in found))
    assert found[29]["messages"][0]["content"] == "Be brief."
    oracle.assert_counts_match(found, project.out, project.tokenizer)

    curate.load(sample=5, work=project.work)
    project.recipe({"budget": "3 rows"}, system_prompts=prompts, rules=rules).build()
    drawn = "select source_row from documents where doc_id is not null order by draw limit 5"
    assert sorted(project.query("select source_row from loaded")) == sorted(project.query(drawn))

    project.recipe({"budget": "3 rows"}).build()  # what was loaded had other prompts
    with pytest.raises(curate.CurateError, match="`curate load SOURCE` makes"):
        project.query("from loaded")
    project.write(numbered(2))
    with pytest.raises(curate.CurateError, match="was changed since the build"):
        curate.load(work=project.work)


@pytest.mark.parametrize("tokenizer_moves", [False, True])
def test_a_moved_project_says_so_and_a_build_mends_it(tmp_path, small_tokenizer, tokenizer_moves):
    old, new = (Project(tmp_path / name, small_tokenizer) for name in ("old", "new"))
    if tokenizer_moves:
        old.tokenizer = shutil.copytree(small_tokenizer, old.folder / "tokenizer").name
    old.run(numbered(400), {"budget": "1 row"})
    old.folder.rename(new.folder)
    gone = "tokenizer" if tokenizer_moves else "data.jsonl"
    with pytest.raises(curate.CurateError, match=f"old/{gone} was moved .* Build again"):
        curate.load(work=new.work)
    new.build()
    assert curate.load(work=new.work)[0].n_rows == 400


def test_load_and_show_give_redacted_and_rewritten_text(project):
    step = "select * replace ([struct_update(m, content := upper(m.content)) for m in messages] "
    source = {
        "budget": "1 row",
        "redact": True,
        "steps": [{"sql": f"{step} as messages) from rows"}],
    }
    project.run([chat(), chat("Write to ada@lovelace.org.", "Think it over.")], source)
    curate.load(work=project.work)
    [(loaded,)] = project.query("select messages[1].content from loaded where source_row = 2")
    assert loaded.startswith("WRITE TO") and "LOVELACE" not in loaded
    with curate.open_workspace(project.work) as workspace:
        assert loaded in workspace.show(f"{project.folder}/data.jsonl:2").text
        stored = workspace.sql("select origin from origins.files").collect()["origin"]
        assert not any(bytes(project.folder) in each for each in stored)


def test_show_tells_a_documents_story(project, judge):
    rows = [*routed("P=0.9", "Fine."), chat("\x1b[2J?", "Think. " * 50), b"{"]
    project.run([*rows, rows[1]], {"budget": "1 row"}, screens=["vea"], judge=judge.url)
    ids = project.column("doc_id")

    def shown(document):
        return project.command("show", document, "--work", "work").stdout

    excluded = shown(ids[0][:6])
    assert "assistant\n⟦<think>\nA trick? P=0.9" in excluded and "It is 4.<|im_end|>⟧" in excluded
    for words in ("a, data.jsonl:1", "screened_out", "1 of 3", "probability 0.900", "It says so."):
        assert words in excluded
    never_measured = shown(f"{project.folder}/data.jsonl:3")
    assert "over_budget" in never_measured and "user\n\\x1b[2J?" in never_measured
    assert "invalid JSON" in shown("./data.jsonl:4")

    with curate.open_workspace(project.work) as workspace:
        story = workspace.show(ids[1].upper())
        assert [each.facts["outcome"] for each in story.rows] == ["selected", "duplicate"]
        [(start, end)] = story.trained_spans
        tokenizer = oracle.load_tokenizer(str(project.tokenizer))
        counted = [
            len(tokenizer(text)["input_ids"]) for text in (story.text, story.text[start:end])
        ]
        assert counted == [project.exported()[0][key] for key in ("n_tokens", "n_trained_tokens")]

        (project.folder / "data.jsonl").unlink()
        assert workspace.show("data.jsonl:2").text == story.text
        assert "moved or removed" in workspace.show("data.jsonl:3").why_no_text


def test_show_says_when_a_name_fits_several_or_none(project):
    project.write(numbered(400), "x/data.jsonl")
    project.write(numbered(400, 400), "y/data.jsonl")
    project.recipe({"path": "*/data.jsonl", "budget": "1 row"}).build()
    [(shared,)] = project.query(
        "select left(doc_id, 4) as start from documents group by all having count(*) > 1 limit 1"
    )
    shutil.move(project.work, "moved [1]")
    with curate.open_workspace("moved [1]") as workspace:
        assert "Question 401?" in workspace.show("y/data.jsonl:2").text
        for name, cause in [
            ("data.jsonl:2", "fits several: x/data.jsonl, y/data.jsonl"),
            (shared, f"fits several: {shared}"),
            ("x/data.jsonl:401", "There is no document"),
            ("what", "names no document"),
        ]:
            with pytest.raises(curate.CurateError, match=cause):
                workspace.show(name)


def test_show_knows_the_traces_of_agents(project):
    project.traces([chat("Mail ada@lovelace.org.")], llm_redact=False)
    shown = project.command("show", "logs.jsonl:1", "--work", "work").stdout
    assert "[user]\n  Mail " in shown and "lovelace" not in shown and "quality_score" in shown


def test_a_workspace_says_when_traces_have_replaced_its_mix(project):
    project.run([chat()])
    with pytest.raises(curate.CurateError) as error:
        project.query("from poolz")
    assert "curate traces" not in str(error.value)
    curate.build_traces(input_file="data.jsonl", work=project.work, llm_redact=False)
    with pytest.raises(curate.CurateError, match="which was `curate traces`"):
        project.query("from pools")
