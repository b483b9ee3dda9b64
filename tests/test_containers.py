"""Every file format gives the same rows, and a hostile file costs little."""

import csv
import gzip
import io
import json

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.containers import CONTAINERS
from support.project import json_lines
from support.rows import chat, numbered, tool_chat
from xopen import xopen

import curate
from curate.api import building
from curate.runtime.session import BatchSizes
from curate.sources.containers import framed, json_values, open_container
from curate.sources.record import MAX_RECORD_BYTES

AWKWARD_TEXT = st.text('ab"\\[]{},;\t\r\n é', max_size=12)


@pytest.mark.parametrize("name", CONTAINERS)
def test_every_container_gives_the_same_rows(project, name, monkeypatch):
    rows = [*numbered(30), tool_chat('{"city": "Tromsø"}'), tool_chat('{"n": 2}')]
    project.run(rows, {"budget": 900})
    plain = project.exported()
    assert 0 < len(plain) < len(rows)
    CONTAINERS[name](project.folder / name, rows)
    monkeypatch.setattr(building, "BATCH_SIZES", BatchSizes(scan_bytes=700))
    monkeypatch.setattr(framed, "BUFFER_BYTES", 300)
    monkeypatch.setattr(json_values, "_SMALL_BYTES", 300)
    project.recipe({"path": name, "budget": 900}).build()
    assert [r | {"source_file": "data.jsonl"} for r in project.exported()] == plain
    assert len(project.column("outcome")) == len(rows)


def records_in(path):
    container = open_container(path, None)
    whole = [row for _, row in container.read(None)]
    assert [row for b in container.blocks(20) for _, row in container.read(b)] == whole
    return [container.decode(row) for row in whole if row is not None]


@settings(max_examples=150)
@given(
    values=st.lists(
        st.recursive(
            AWKWARD_TEXT | st.integers() | st.none(),
            lambda inner: st.lists(inner, max_size=3) | st.dictionaries(AWKWARD_TEXT, inner),
            max_leaves=6,
        ),
        max_size=6,
    ),
    indent=st.sampled_from([None, 0, 2]),
    window=st.integers(1, 40),
)
def test_an_array_is_cut_where_json_cuts_it(tmp_path_factory, values, indent, window):
    path = tmp_path_factory.getbasetemp() / "drawn.json"
    path.write_text(json.dumps(values, indent=indent, ensure_ascii=False))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(framed, "BUFFER_BYTES", window)
        patch.setattr(json_values, "_SLICE_BYTES", window // 2 + 1)
        assert records_in(path) == values


@pytest.mark.parametrize("slice_bytes", [5, 1000])
def test_any_run_of_backslashes_before_a_quote_is_counted(tmp_path, monkeypatch, slice_bytes):
    values = ["\\" * n + ending for n in range(12) for ending in ("", '",')]
    (tmp_path / "a.json").write_text(json.dumps(values))
    monkeypatch.setattr(json_values, "_SLICE_BYTES", slice_bytes)
    assert records_in(tmp_path / "a.json") == values


@settings(max_examples=150)
@given(
    rows=st.lists(st.tuples(AWKWARD_TEXT.map("x{}".format), AWKWARD_TEXT), max_size=6),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    window=st.integers(1, 40),
)
def test_csv_reads_back_what_the_csv_module_wrote(
    tmp_path_factory, rows, delimiter, quoting, window
):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows([("a", "b"), *rows])
    path = tmp_path_factory.getbasetemp() / "drawn.csv"
    path.write_bytes(text.getvalue().encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(framed, "BUFFER_BYTES", window)
        assert records_in(path) == [{"a": a, "b": b} for a, b in rows]


@pytest.mark.parametrize(
    "text",
    [
        'prompt,completion\n"One, two?",007\nA 5" disk?,NULL\n',
        '\ufeff Prompt , COMPLETION \r\n\r\n"One, two?",007\r\n,\r\nA 5" disk?,NULL',
        'sep=;\nprompt;completion;\nOne, two?;007;\n"A 5"" disk?";NULL\n',
        'My export,\n\nprompt,completion\r"One, two?",007\rA 5" disk?,NULL\r',
    ],
    ids=["clean", "Windows", "semicolons", "title"],
)
def test_csv_as_people_save_it(project, text):
    (project.folder / "a.csv").write_bytes(text.encode())
    project.recipe({"path": "a.csv"}).build()
    texts = [[m["content"] for m in row["messages"]] for row in project.exported()]
    assert texts == [["One, two?", "007"], ['A 5" disk?', "NULL"]]


def test_a_bad_csv_row_costs_only_itself(project):
    text = b'prompt,completion\nA,1\nOne, two,3\ncaf\xe9,4\nB,2\nC,"cut of'
    (project.folder / "a.csv").write_bytes(text)
    project.recipe({"path": "a.csv"}).build()
    assert [detail and detail[:18] for detail in project.column("detail")] == [
        None,
        "the row has 3 cell",
        "not UTF-8 at byte ",
        None,
        "a quote is never c",
    ]


def test_lists_that_pandas_wrote_into_cells_are_read(project):
    import pandas as pd

    pd.DataFrame([chat("It's?"), chat()]).to_csv(project.folder / "a.csv")
    datasets.Dataset.from_list([chat("It's?"), chat()]).to_csv("b.csv")
    for name in ("a.csv", "b.csv"):
        project.recipe({"path": name}).build()
        assert project.exported()[0]["messages"][0]["content"] == "It's?"


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "list"])
def test_json_tables_as_pandas_writes_them(project, orient):
    import pandas as pd

    frame = pd.DataFrame({"prompt": ["Q1", "Q2"], "completion": ["A1", "A2"]})
    text = json.dumps(frame.to_dict("list")) if orient == "list" else frame.to_json(orient=orient)
    (project.folder / "a.json").write_text(text)
    project.recipe({"path": "a.json"}).build()
    assert [row["messages"][1]["content"] for row in project.exported()] == ["A1", "A2"]


def test_lines_called_json_may_start_with_a_long_one(project):
    project.write([chat("x " * 50_000), b'{"messages": [{"ro', *numbered(2)], "a.json")
    assert curate.inspect("a.json").n_conversations == 3


def test_struct_padding_does_not_reach_arguments(project):
    rows = [tool_chat({"a": 1}), tool_chat({"b": "x"})]
    CONTAINERS["a.parquet"](project.folder / "a.parquet", rows)
    project.recipe({"path": "a.parquet"}).build()
    calls = [row["messages"][1]["tool_calls"][0] for row in project.exported()]
    assert [call["function"]["arguments"] for call in calls] == ['{"a": 1}', '{"b": "x"}']


def test_a_saved_dataset_gives_one_split_and_no_cache_files(project):
    splits = {"train": numbered(5), "test": numbered(2, start=5)}
    saved = datasets.DatasetDict({k: datasets.Dataset.from_list(v) for k, v in splits.items()})
    saved.save_to_disk("saved", num_shards={"train": 2, "test": 1})
    datasets.load_from_disk("saved").map(lambda row: {"more": 1})
    assert list(project.folder.glob("saved/train/cache-*.arrow"))
    for source, n_rows in [({}, 5), ({"split": "test"}, 2), ({"path": "saved/test"}, 2)]:
        project.recipe({"path": "saved"} | source).build()
        assert project.column("outcome") == ["selected"] * n_rows


def test_the_json_type_of_datasets_is_decoded(project):
    message = {"role": datasets.Value("string"), "content": datasets.Json()}
    features = datasets.Features({"messages": [message]})
    parts = [{"type": "text", "text": "Hi."}]
    turns = [{"role": "user", "content": parts}, {"role": "assistant", "content": "Hello."}]
    datasets.Dataset.from_list([{"messages": turns}], features).to_parquet("a.parquet")
    project.recipe({"path": "a.parquet"}).build()
    assert [m["content"] for m in project.exported()[0]["messages"]] == ["Hi.", "Hello."]


@pytest.mark.parametrize(
    "name",
    ["a.jsonl.gz", "a.jsonl.zst", "a.jsonl.xz", "a.json", "a.csv.gz", "a.parquet", "a.arrow"],
)
def test_a_cut_off_file_stops_the_build(project, name):
    path = project.folder / name
    CONTAINERS[name](path, numbered(300))
    path.write_bytes(path.read_bytes()[:-40])
    assert f"{name} cannot be read" in project.recipe({"path": name}).refusal()
    assert not project.out.exists()


def test_a_file_that_is_half_nul_bytes_keeps_its_rows(project):
    text = json_lines(numbered(50))
    (project.folder / "data.jsonl").write_bytes(text + bytes(len(text)))
    project.recipe().build()
    assert project.column("outcome") == ["selected"] * 50 + ["unreadable"]


def test_a_row_over_the_limit_is_accounted_for_or_refused(project):
    rows = [chat("One?"), chat("x" * 2 * MAX_RECORD_BYTES), chat("Two?")]
    assert project.run(rows) == ["selected", "unreadable", "selected"]
    for name in ("a.json", "a.csv"):
        (project.folder / name).write_bytes(
            b'[{"prompt": "' if name == "a.json" else b'prompt,completion\n"'
        )
        with (project.folder / name).open("ab") as file:
            file.write(b"x" * 2 * MAX_RECORD_BYTES)
        assert "row 1 is over the limit of 64 MiB" in project.recipe({"path": name}).refusal()
    pq.write_table(pa.Table.from_pylist(rows[1:2]), project.folder / "a.parquet")
    assert "over the limit of 64 MiB" in project.recipe({"path": "a.parquet"}).refusal()


def test_deep_nesting_in_an_array_costs_one_row(project):
    deep = "[" * 100_000 + "]" * 100_000
    (project.folder / "a.json").write_text(f"[{json.dumps(chat())}, {deep}, null]")
    project.recipe({"path": "a.json"}).build()
    assert project.column("outcome") == ["selected", "unreadable", "unreadable"]


@pytest.mark.parametrize(
    "filling, cause",
    [(b"\0", "times its size"), (b"\n", "blank or unreadable"), (b"{}\n", "blank or unreadable")],
)
def test_a_decompression_bomb_is_refused(project, filling, cause):
    with xopen(project.folder / "a.jsonl.zst", "wb", threads=0) as file:
        file.write(json_lines([chat()]))
        for _ in range(100):
            file.write(filling * (1 << 20))
    assert cause in project.recipe({"path": "a.jsonl.zst"}).refusal()


@pytest.mark.parametrize(
    "content, fix",
    [
        (json.dumps([chat()]).encode("utf-16"), "Save it as UTF-8"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "git lfs pull"),
        (json.dumps([chat()]).encode() * 2, "Keep one array in a file"),
    ],
)
def test_a_file_that_is_not_what_it_seems_names_the_fix(project, content, fix):
    (project.folder / "a.json").write_bytes(content)
    assert fix in project.recipe({"path": "a.json"}).refusal()


def test_compression_is_known_by_content(project):
    (project.folder / "unpacked.jsonl.gz").write_bytes(json_lines([chat()]))
    (project.folder / "packed.jsonl").write_bytes(gzip.compress(json_lines([chat("Two?")])))
    assert curate.inspect(".").n_usable == 2


def test_other_files_in_a_folder_are_accounted_for(project):
    project.write(numbered(2), "data/a.jsonl")
    (project.folder / "data/config.json").write_text('{\n  "seed": 1\n}')
    (project.folder / "data/scores.csv").write_text("id,score\n" + "1,2\n" * 100)
    (project.folder / "data/ids.csv").write_text("id\n1\n")
    (project.folder / "data/loss.json").write_text('[{"loss": 1}, {"lo')
    project.recipe({"path": "data"}).build()
    assert project.column("outcome") == ["selected"] * 2 + ["not_a_conversation"] * 4
