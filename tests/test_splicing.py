"""Row groups that are joined without decoding, against three readers."""

import datetime
import io
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import curate
from curate.conversion import thrift
from curate.conversion.splicing import spliced


def table(start):
    numbers = range(start, start + 100)
    return pa.table(
        {
            "n": numbers,
            "below": [-n / 3 for n in numbers],
            "word": [f"é{n % 3}" * 100 for n in numbers],
            "none": pa.nulls(100, pa.string()),
            "nested": [[{"flag": n % 2 == 0, "text": None}, None][: n % 3] for n in numbers],
            "money": [Decimal("1.10")] * 100,
            "time": [datetime.datetime(2031, 4, 5)] * 100,
            "small": pa.array([n % 100 for n in numbers], pa.int8()),
        }
    )


def stored(rows, **options):
    pq.write_table(rows, file := io.BytesIO(), row_group_size=5, **options)
    file.name = "second.parquet"
    return file


@pytest.mark.parametrize(
    "options",
    [
        {"compression": "zstd"},
        {"use_dictionary": False, "data_page_version": "2.0", "write_page_checksum": True},
        {"write_page_index": True, "sorting_columns": [pq.SortingColumn(0)]},
        {"bloom_filter_options": {"n": {"ndv": 100}}},
    ],
)
def test_readers_find_the_chosen_groups(tmp_path, options):
    sources = [(stored(table(0), **options), range(3, 20)), (stored(table(100)), [0, 1])]
    (path := tmp_path / "joined.parquet").write_bytes(b"".join(spliced(sources)))
    expected = pa.concat_tables([table(0)[15:], table(100)[:10]]).to_pylist()
    assert pq.read_metadata(path).num_rows == len(expected)
    assert pq.read_table(path, page_checksum_verification=True).to_pylist() == expected
    assert pl.read_parquet(path).to_dicts() == expected
    assert duckdb.sql(f"from '{path}'").to_arrow_table().to_pylist() == expected
    assert duckdb.sql(f"select n from '{path}' where n = 42").fetchall() == [(42,)]


def test_other_columns_are_refused():
    sources = [(stored(table(0)), [0]), (stored(table(0).drop_columns("word")), [0])]
    with pytest.raises(curate.CurateError, match=r"second\.parquet has other columns"):
        list(spliced(sources))


def test_a_footer_is_encoded_as_it_was_read():
    content = stored(table(0), sorting_columns=[pq.SortingColumn(0)]).getvalue()
    footer = content[-8 - int.from_bytes(content[-8:-4], "little") : -8]
    assert thrift.encoded(thrift.read(io.BytesIO(footer), thrift.STRUCT), thrift.STRUCT) == footer


def test_a_far_field_has_its_number_in_full():
    fields, content = {(20, thrift.I32): -65}, b"\x05\x28\x81\x01\0"
    assert thrift.encoded(fields, thrift.STRUCT) == content
    assert thrift.read(io.BytesIO(content), thrift.STRUCT) == fields
