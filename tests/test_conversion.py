"""`curate export`: each format against its reader, and the folder against accidents."""

import csv
import fcntl
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from threading import Event

import pyarrow.parquet as pq
import pytest
import yaml
from click.testing import CliRunner
from support.oracle import assert_counts_match, decoded, load_tokenizer, trl_template
from support.processes import wait_for
from support.project import Project, read_config
from support.rows import (
    LOOK_UP,
    assistant,
    call,
    chat,
    numbered,
    result,
    row,
    system,
    tool_chat,
    user,
)
from support.tokenizers import SMOL, write_small_tokenizer

import curate
from curate.cli.main import main
from curate.conversion import job
from curate.conversion.parts import Lines
from curate.conversion.row_group import RowGroup, row_groups_in
from curate.output import shards
from curate.output.manifest import read_manifest
from curate.runtime.keys import file_digest
from curate.runtime.progress import silent
from curate.runtime.staging import Staging
from curate.runtime.threads import map_in_threads
from curate.tokens.counter import Counter

DIGITS = '{"x": 0.3, "y": 1.10, "z": 1e-20, "far": 59.91386880000001}'
PARALLEL = row(
    system("Be brief."),
    user("Oslo and Bergen?"),
    assistant("Both.", "Two.", tool_calls=[call({"city": "Oslo"}), call({"n": 2}, id="call_2")]),
    result("Sun."),
    result("Rain.", id="call_2"),
    assistant("Mixed."),
    tools=[LOOK_UP],
)
ROWS = [
    *numbered(30),
    chat("Größe von 東京? 🙂\u2028", "Ça dépend, 考える。", "Très grand 👩‍🔬"),
    chat("42", "\nPadded.\n", "\n\n2031-04-05"),
    tool_chat({"city": "Oslo", "unit": None}),
    tool_chat({"x": 1, "day": "2031-04-05", "id": 2**53 + 1}),
    tool_chat({"x": "one", "code": "</think> <b>\0"}),
    tool_chat({}),
    tool_chat(DIGITS),
    PARALLEL,
]
SPLITS = {"validation": 0.2}
OPTIONS = {"mode": "off", "unused": None}
JSONL = ["trl", "axolotl", "llama-factory", "sharegpt"]


@pytest.fixture(scope="module")
def mix(tmp_path_factory, small_tokenizer):
    project = Project(tmp_path_factory.mktemp("mix"), small_tokenizer)
    project.write(ROWS)
    queries = {"lengths": "select n_tokens from mix", "bare": "select messages from mix"}
    queries["odd"] = "select [1] as doc_id, messages from mix"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shards, "ROW_GROUP_BYTES", 500)
        patch.setattr(shards, "SHARD_BYTES", 3000)
        project.recipe(splits=SPLITS, configs=queries, template_options=OPTIONS).build()
    assert len(read_config(project.out)) == len(ROWS)
    return project


@pytest.fixture
def out(tmp_path):
    return tmp_path / "exports/new"


def export(mix, format, out, **options):
    return curate.export(mix.out, format=format, out=out, **{"tokenizer": mix.tokenizer} | options)


def refusal(*arguments, **options):
    with pytest.raises(curate.CurateError) as error:
        export(*arguments, **options)
    return str(error.value)


def copied(mix, folder):
    copy = Project(folder, mix.tokenizer)
    shutil.copytree(mix.out, copy.out)
    return copy


def files(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def lines(out):
    paths = sorted(out.glob("*/*.jsonl"))
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def loaded(out, **options):
    from datasets import load_dataset

    splits = load_dataset(str(out), cache_dir=str(out.parent / "cache"), **options)
    return [each for split in splits.values() for each in split]


def same_json(a, b):
    """Unlike `==`, this tells 1 from 1.0, and minds the order of keys."""
    return json.dumps(a) == json.dumps(b)


@pytest.mark.parametrize("format", JSONL)
def test_jsonl_keeps_rows_splits_and_digits(mix, out, format):
    done = export(mix, format, out, shard_size="2KB")
    assert done.rows == read_manifest(mix.out).rows_by_split("default")
    assert [line["doc_id"] for line in lines(out)] == [r["doc_id"] for r in read_config(mix.out)]
    paths = sorted(out.glob("train/*"))
    assert paths[1].name == f"train-00001-of-{len(paths):05}.jsonl"
    assert all(len(b"".join(path.read_bytes().splitlines()[:-1])) < 2000 for path in paths)
    text = "".join(path.read_text(encoding="utf-8") for path in out.glob("*/*.jsonl"))
    assert DIGITS in text.replace('\\"', '"')


def test_trl_loads_what_the_template_counted(mix, out):
    from trl.data_utils import apply_chat_template

    [note] = export(mix, "trl", out).notes
    assert note.startswith("1 of the rows have decimal numbers")
    settings = yaml.safe_load((out / "trl.yaml").read_bytes())
    template = (out / settings["chat_template_path"]).read_text(encoding="utf-8")
    tokenizer = load_tokenizer(str(mix.tokenizer))
    # In small chunks, the first of which shows no tool call.
    rows = zip(loaded(out, chunksize=100), lines(out), read_config(mix.out), strict=True)
    for example, line, built in rows:
        assert same_json(line["messages"], decoded(built["messages"]))
        assert example["chat_template_kwargs"] == OPTIONS
        if "0.3" in str(line["messages"]):
            assert example["messages"] != line["messages"]  # or the note can go
            continue
        assert same_json(example["messages"], line["messages"])
        tools = example["tools"] and json.loads(example["tools"])  # as SFTTrainer does
        assert same_json(tools, decoded(built["tools"]))
        text = apply_chat_template(example, tokenizer, tools, chat_template=template)["text"]
        assert len(tokenizer.encode(text)) == built["n_tokens"]


def test_axolotl_gets_text_that_no_inferred_schema_alters(mix, out):
    from datasets import load_dataset

    export(mix, "axolotl", out, shard_size="2KB")
    settings = yaml.safe_load((out / "axolotl.yaml").read_bytes())
    assert settings["chat_template_kwargs"] == OPTIONS
    examples = []
    for entry in (*settings["datasets"], *settings["test_datasets"]):
        assert (out / entry["chat_template_jinja"]).is_file()
        # As Axolotl loads a folder with `data_files`.
        paths = [str(out / name) for name in entry["data_files"]]
        examples += load_dataset("json", data_files=paths, split="train", cache_dir=str(out.parent))
    for example, built in zip(examples, read_config(mix.out), strict=True):
        messages = json.loads(example["messages"])
        assert same_json(messages, decoded(built["messages"]))
        assert same_json(json.loads(example["tools"]), decoded(built["tools"] or []))
        assert set().union(*messages) <= set(entry["message_property_mappings"])


def test_axolotl_s_template_renders_alike_and_bears_its_stand_in_turns(mix, out):
    export(mix, "axolotl", out)
    assert_counts_match(read_config(mix.out), out, mix.tokenizer)
    # It replaces each assistant turn in turn, to see which text changes.
    messages = [user(), {"role": "assistant", "content": "[[dummy_message]]"}, result()]
    template = (out / "chat_template.jinja").read_text(encoding="utf-8")
    tokenizer = load_tokenizer(str(mix.tokenizer))
    text = tokenizer.apply_chat_template(messages, chat_template=template, tokenize=False)
    assert "Sunny." in text


def test_llama_factory_gets_alternating_turns_with_calls_in_one_tag(mix, out):
    results, reasoning = sorted(export(mix, "llama-factory", out).notes)
    assert results.startswith("1 of the rows have several results")
    assert reasoning.startswith(f"{len(ROWS)} of the rows have reasoning")
    info = json.loads((out / "dataset_info.json").read_text())
    assert [(out / entry["file_name"]).is_dir() for entry in info.values()] == [True, True]
    for line, built in zip(loaded(out), read_config(mix.out), strict=True):
        turns = line["conversations"]
        assert {turn["from"] for turn in turns[::2]} <= {"human", "observation"}
        replies = [m for m in decoded(built["messages"]) if m["role"] == "assistant"]
        for turn, reply in zip(turns[1::2], replies, strict=True):
            words = f"<think>\n{reply['reasoning_content'].strip()}\n</think>\n\n{reply['content']}"
            if calls := [each["function"] for each in reply.get("tool_calls", [])]:
                # As its FunctionFormatter reads the turn.
                found = re.search("<tool_call>(.*?)</tool_call>", turn["value"], re.DOTALL)
                assert same_json(json.loads(found[1]), calls)
                words += found[0]
            assert turn == {"from": "function_call" if calls else "gpt", "value": words}
        if line["system"]:
            assert turns[2]["value"] == "Sun.\n</tool_response>\n<tool_response>\nRain."
            assert json.loads(line["tools"]) == [LOOK_UP]


def test_sharegpt_reads_back_to_the_same_conversations(mix, project, out):
    export(mix, "sharegpt", out)
    assert len(loaded(out, chunksize=100)) == len(ROWS)
    project.recipe({"path": f"{out}/*/*.jsonl"}).build()

    def conversations(folder):
        return {r["doc_id"]: (r["messages"], r["tools"]) for r in read_config(folder)}

    assert conversations(project.out) == conversations(mix.out)


def replied(*between, calls=("call_1",), reasoning="Look."):
    asking = assistant(None, reasoning, tool_calls=[call({"city": id}, id=id) for id in calls])
    return row(user(), asking, *between, assistant(), tools=[LOOK_UP])


@pytest.mark.parametrize(
    ("format", "unfit", "cause"),
    [
        ("trl", tool_chat({"n": 2**64}), "more than 64 bits"),
        ("sharegpt", chat("Hi", None, "<think></think><think>a</think>b"), "read back"),
        ("llama-factory", row(user() | {"name": "Ann"}, assistant()), "names a speaker"),
        ("llama-factory", row(user(), system("Late."), assistant()), "system message after"),
        ("llama-factory", replied(result(), user("And?")), "do not alternate"),
        ("llama-factory", replied(result(id="b"), result(id="a"), calls="ab"), "not in the order"),
        ("llama-factory", replied(result(), reasoning="Use `<tool_call>`."), "`<tool_call>`"),
    ],
)
def test_a_row_that_does_not_fit_stops_the_export_or_is_listed(project, out, format, unfit, cause):
    assert project.run([chat(), unfit]) == ["selected", "selected"]
    fit, other = (each["doc_id"] for each in project.exported())
    message = refusal(project, format, out)
    assert all(part in message for part in (other, cause, "--skip-unfit"))
    assert list(out.parent.iterdir()) == []

    assert export(project, format, out, skip_unfit=True).n_skipped == 1
    assert [line["doc_id"] for line in lines(out)] == [fit]
    [listed] = csv.DictReader((out / "skipped.csv").read_text().splitlines())
    in_shard = pq.read_table(project.out / listed["shard"])["doc_id"].to_pylist()
    assert in_shard[int(listed["row"]) - 1] == listed["doc_id"] == other


def assert_transformers_agrees(project, out, tokenizer, **options):
    template = (out / "chat_template.jinja").read_text(encoding="utf-8")
    written = [each for split in ("train", "validation") for each in read_config(out, split)]
    for tokens, built in zip(written, read_config(project.out), strict=True):
        expected = load_tokenizer(str(tokenizer)).apply_chat_template(
            decoded(built["messages"]),
            tools=decoded(built["tools"]),
            chat_template=template,
            return_assistant_tokens_mask=True,
            **options,
        )
        ids, mask = expected["input_ids"], expected["assistant_masks"]
        labels = [id if is_trained else -100 for id, is_trained in zip(ids, mask, strict=True)]
        assert tokens == {"input_ids": ids, "attention_mask": [1] * len(ids), "labels": labels}


@pytest.mark.parametrize(
    ("kind", "template"),
    [("bytes", "think"), ("pieces", "qwen3_training"), (SMOL, "nemotron_3_nano_training")],
)
def test_tokens_are_those_of_transformers(project, out, kind, template):
    if kind == "pieces":
        project.tokenizer = write_small_tokenizer(project.folder / kind, is_byte_level=False)
    elif kind == SMOL:
        project.tokenizer = SMOL
    project.run(
        ROWS[28:], chat_template=template if kind == "bytes" else str(trl_template(template))
    )
    assert export(project, "tokens", out, shard_size="4KB").rows == {"train": len(ROWS[28:])}
    assert_transformers_agrees(project, out, project.tokenizer)


def test_fast_ids_that_miss_a_stored_count_are_replaced(mix, out, monkeypatch):
    def faulty(self, text, spans):
        tokens = self.encode_by_reference((text, spans))
        return tokens._replace(ids=tokens.ids[1:]) if "Question 1" in text else tokens

    monkeypatch.setattr(Counter, "_encode_fast", faulty)
    export(mix, "tokens", out, workers=1)
    assert_transformers_agrees(mix, out, mix.tokenizer)


def test_tokens_that_differ_from_the_counts_are_refused(mix, tmp_path, out):
    copy = copied(mix, tmp_path)
    template, manifest = copy.out / "chat_template.jinja", read_manifest(copy.out)
    template.write_text("More " + template.read_text())
    manifest.other_files[template.name] = file_digest(template)
    manifest.write(copy.out)
    assert "but the build counted" in refusal(copy, "tokens", out)


def test_tokens_need_generation_markers(project, out):
    project.run([chat()], chat_template=str(trl_template("qwen3")))
    assert "no {% generation %} markers" in refusal(project, "tokens", out)


def test_two_templates_become_one_that_renders_alike(project, out):
    each = "{% for m in messages %}{% generation %}{{ m.content }}{% endgeneration %}{% endfor %}\n"
    templates = [
        {"name": "default", "template": f"Plain\n{each}"},
        {"name": "tool_use", "template": f"{{{{ messages | tojson }}}}\n{each}"},
    ]
    project.tokenizer = write_small_tokenizer(project.folder / "two", chat_template=templates)
    project.run([chat(), tool_chat({"x": 1})], chat_template=None)
    assert export(project, "tokens", out).rows == {"train": 2}
    assert_transformers_agrees(project, out, project.tokenizer)


def test_a_query_config_is_converted_if_it_holds_conversations(mix, out):
    assert "holds no conversations" in refusal(mix, "trl", out, config="lengths")
    for format in ("trl", "tokens"):
        assert sum(export(mix, format, out, config="bare").rows.values()) == len(ROWS)
    export(mix, "trl", out, config="odd")
    assert {(line["doc_id"], line["source"]) for line in lines(out)} == {("[1]", "")}


def test_resharding_gives_a_whole_export_with_an_id_of_its_own(mix, out, tmp_path):
    built = read_manifest(mix.out)
    done = export(mix, "parquet", out, shard_size="2KB")
    manifest = read_manifest(out)
    assert done.build_id == manifest.build_id == manifest.content_id() != built.build_id
    assert {name: file_digest(out / name) for name in files(out)} == manifest.file_hashes() | {
        "manifest.json": file_digest(out / "manifest.json")
    }
    assert len(manifest.shards) > len(built.shards)
    assert manifest.configs == built.configs
    for config in built.configs:
        assert read_config(out, config) == read_config(mix.out, config)
        assert manifest.rows_by_split(config) == built.rows_by_split(config)
    assert {name for name, _ in built.other_files.items() ^ manifest.other_files.items()} == {
        "README.md"
    }
    assert loaded(out) == read_config(mix.out)

    again = curate.export(out, format="parquet", out=tmp_path / "again")
    card = (again.out / "README.md").read_text()
    assert again.build_id in card and built.build_id in card and done.build_id not in card
    assert len(list(again.out.glob("default/*"))) == 2


def test_large_shards_are_cut_between_row_groups_that_are_not_decoded(mix, out, monkeypatch):
    def groups(folder):
        return [row_groups_in(path) for path in sorted(folder.glob("default/train-*"))]

    built = [group for shard in groups(mix.out) for group in shard]
    monkeypatch.setattr(job, "_LEAST_WHOLE_GROUPS_PER_SHARD", 5)
    size = 5 * max(group.n_bytes for group in built)
    decoded_configs, read = [], RowGroup.read
    monkeypatch.setattr(
        RowGroup, "read", lambda g: decoded_configs.append(g.path.parent.name) or read(g)
    )
    before = files(export(mix, "parquet", out, shard_size=size, workers=1).out)
    assert files(export(mix, "parquet", out, shard_size=size, workers=3).out) == before
    assert "default" not in decoded_configs and "bare" in decoded_configs
    assert 1 < len(written := groups(out)) < len(groups(mix.out))
    assert [g.n_rows for shard in written for g in shard] == [g.n_rows for g in built]
    assert all(sum(g.n_bytes for g in shard) <= 1.2 * size for shard in written)
    for config in read_manifest(mix.out).configs:
        assert read_config(out, config) == read_config(mix.out, config)
    assert curate.verify(out, tokenizer=mix.tokenizer).failures == []


@pytest.mark.parametrize(("format", "stage"), [("parquet", "Writing"), ("trl", "Converting")])
def test_input_that_is_replaced_after_its_check_is_refused(mix, tmp_path, out, format, stage):
    copy = copied(mix, tmp_path)
    shard = min(copy.out.glob("default/*"))

    def rebuild(description, *rest):
        if description == stage:
            shutil.copy(min(copy.out.glob("a/*")), shard)
        return silent(description, *rest)

    assert f"{shard} changed while it was read" in refusal(copy, format, out, progress=rebuild)
    assert list(out.parent.iterdir()) == []


@pytest.mark.parametrize("format", ["parquet", "trl"])
def test_damaged_input_is_refused(mix, tmp_path, out, format):
    copy = copied(mix, tmp_path)
    shard = min(copy.out.glob("default/*"))
    shard.write_bytes(shard.read_bytes().replace(b"PAR1", b"PAR2", 1))
    assert f"{shard} has changed" in refusal(copy, format, out)
    shard.unlink()
    assert f"{shard} is missing" in refusal(copy, format, out)
    assert not out.exists()


def test_only_an_untouched_earlier_export_is_replaced(mix, tmp_path, out):
    before = files(mix.out)
    assert "holds the input" in refusal(mix, "parquet", mix.out)
    assert "holds the input" in refusal(mix, "trl", mix.folder)
    assert "is inside" in refusal(mix, "trl", mix.out / "trl")
    assert "holds a build" in refusal(mix, "parquet", copied(mix, tmp_path).out)
    assert "did not write it" in refusal(mix, "trl", tmp_path)
    assert files(mix.out) == before

    for format in ("parquet", "axolotl", "trl"):
        export(mix, format, out)
    assert not (out / "axolotl.yaml").exists()
    for path in (out / "trl.yaml", out / "notes.txt"):
        path.write_text("mine")
        assert f"{path} was added or edited" in refusal(mix, "trl", out)
        assert path.read_text() == "mine"


KILLED = """
import os, sys, curate
from curate.conversion.receipt import Receipt
Receipt.write = lambda *_: os.kill(os.getpid(), 9)
curate.export(sys.argv[1], format="trl", out=sys.argv[2])
"""


@pytest.mark.parametrize("format", ["trl", "axolotl"])
def test_a_killed_run_damages_nothing_and_only_its_own_rerun_resumes(
    mix, out, tmp_path, monkeypatch, format
):
    unbroken = files(export(mix, format, tmp_path / "clean", workers=2).out)
    before = files(export(mix, "sharegpt", out).out)
    killed = subprocess.run([sys.executable, "-c", KILLED, mix.out, out])
    assert killed.returncode == -signal.SIGKILL
    assert files(out) == before

    [parts] = out.parent.glob(".*.kept/*")
    n_parts = len(list(parts.glob("*.note")))
    (parts / "0").write_bytes(bytes((parts / "0").stat().st_size))  # as after a power cut
    (parts / "1.note").write_bytes(b"[")
    (parts / "2.note").unlink()
    made, write = [], Lines.write
    monkeypatch.setattr(Lines, "write", lambda *task: made.append(task) or write(*task))
    assert files(export(mix, format, out, workers=1).out) == unbroken
    assert len(made) == (3 if format == "trl" else n_parts) and n_parts > 3
    assert list(out.parent.iterdir()) == [out]


KILLED_WRITING = """
import os, sys, curate
from contextlib import nullcontext
steps = iter(range(9))
def advance(_):
    if next(steps) == 3:
        os.kill(os.getpid(), 9)
def progress(stage, *_):
    return nullcontext(advance if stage == "Writing" else int)
curate.export(
    sys.argv[1], format="parquet", out=sys.argv[2], shard_size="2KB", workers=1, progress=progress
)
"""


def test_a_killed_resharding_keeps_the_sound_shards_of_that_size(mix, out, tmp_path):
    subprocess.run([sys.executable, "-c", KILLED_WRITING, mix.out, out])
    [kept] = out.parent.glob(".*.kept/*/shards/*")
    (kept / "0").write_bytes(bytes((kept / "0").stat().st_size))  # as after a power cut
    (kept / "1.note").write_bytes(b"")
    for name in "0123":
        os.utime(kept / name, (0, 0))
    shutil.copytree(out.parent, tmp_path / "other")

    for folder, size, reused in [(out, "2KB", [2, 3]), (tmp_path / "other/new", "3KB", [])]:
        unbroken = export(mix, "parquet", tmp_path / size, shard_size=size).out
        assert files(export(mix, "parquet", folder, shard_size=size).out) == files(unbroken)
        paths = [folder / shard.path for shard in read_manifest(folder).shards]
        assert [at for at, path in enumerate(paths) if not path.stat().st_mtime] == reused
        assert list(folder.parent.iterdir()) == [folder]


def test_ctrl_c_stops_threads_in_the_middle_of_a_task():
    @contextmanager
    def progress(*_):
        yield lambda _: signal.default_int_handler(signal.SIGINT, None)

    def task(is_endless, check_wanted):
        if not is_endless:
            return has_begun.wait()
        has_begun.set()
        try:
            wait_for(check_wanted)
        except CancelledError:
            was_stopped.set()

    has_begun, was_stopped = Event(), Event()
    with pytest.raises(KeyboardInterrupt):
        map_in_threads(task, [False, True], 2, progress, "Waiting", [1, 1])
    assert was_stopped.is_set()


def test_a_lock_file_that_its_holder_removed_admits_no_run(out, monkeypatch):
    """The second run has opened the file. Then the first ends, and a third takes a new file."""
    flock = fcntl.flock

    def alone():
        return Staging(out, "x").alone("Busy.")

    def late_flock(*arguments):
        monkeypatch.setattr(fcntl, "flock", flock)
        first.close()
        third.enter_context(alone())
        return flock(*arguments)

    with ExitStack() as first, ExitStack() as third:
        first.enter_context(alone())
        monkeypatch.setattr(fcntl, "flock", late_flock)
        with pytest.raises(curate.CurateError, match="Busy"), alone():
            pass
        assert fcntl.flock is flock
    assert list(out.parent.iterdir()) == []


def test_a_second_run_into_one_folder_is_refused(mix, out):
    def second_run(*stage):
        assert "Another export is writing" in refusal(mix, "axolotl", out)
        return silent(*stage)

    export(mix, "trl", out, progress=second_run)
    assert len(lines(out)) == len(ROWS)


def test_the_command_reports_what_it_wrote_and_bad_options(mix, out):
    def run(*options):
        return CliRunner().invoke(main, ["export", str(mix.out), "--out", str(out), *options])

    assert "such as 500MB" in run("--format=trl", "--shard-size=500").stderr
    assert 'Did you mean "default"' in run("--format=trl", "--config=defualt").stderr
    assert "every config" in run("--format=parquet", "--config=a").stderr
    assert "--tokenizer" in run("--format=tokens").stderr
    assert "Note: 1 of the rows" in run("--format=trl", "--config=a").stdout
