"""Parquet files with mutated footers. What pyarrow reads must keep its rows when it is spliced."""

import io
from random import Random

import atheris
import pyarrow as pa
import pyarrow.parquet as pq

from curate.conversion import thrift
from curate.conversion.splicing import footer_of, spliced
from curate.conversion.thrift import BINARY, I16, I32, I64, LIST, STRUCT
from curate.errors import CurateError

WRITER_OPTIONS = [
    {"compression": "zstd", "use_dictionary": ["word"]},
    {"use_dictionary": False, "data_page_version": "2.0", "write_statistics": False},
    {"write_page_index": True, "sorting_columns": [pq.SortingColumn(0)]},
    {"bloom_filter_options": {"n": {"ndv": 4}}},
]
# Fields as they are stored, by kind: also a set, a map and a UUID, which Parquet never writes.
ODD_FIELDS = [(1, b""), (3, b"\7"), (7, bytes(8)), (8, b"\1a"), (9, b"\x21\1\2"), (9, b"\0")]
ODD_FIELDS += [(10, b"\x15\2"), (11, b"\0"), (11, b"\1\x55\2\2"), (12, b"\0"), (13, bytes(16))]
ODD_FIELDS += [(5, b"\xff" * 9 + b"\1"), (6, b"\xff" * 9 + b"\x7f"), (12, b"\x1c" * 50 + bytes(51))]


def footer_seeds():
    table = pa.table({"n": range(4), "word": ["a", "b", None, "a"], "list": [[1.5], []] * 2})
    seeds = []
    for options in WRITER_OPTIONS:
        pq.write_table(table, file := io.BytesIO(), 2, store_schema=False, **options)
        seeds.append(file.getvalue())
    return seeds


def named(data):
    file = io.BytesIO(data)
    file.name = "a.parquet"
    return file


def mutated_footer(data, random: Random):
    start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    footer = data[start:-8]
    try:
        if random.random() < 0.3:
            raise ValueError
        footer = with_other_field(footer_of(named(data)), random)
    except (CurateError, ValueError, IndexError):
        footer = atheris.Mutate(footer, len(footer) + 20)
    return data[:start] + footer + len(footer).to_bytes(4, "little") + b"PAR1"


def structs_in(value):
    if type(value) is dict:
        yield value
        for inner in value.values():
            yield from structs_in(inner)
    elif type(value) is thrift.List:
        for inner in value.items:
            yield from structs_in(inner)


def field(number, kind, value):
    return bytes([kind]) + thrift.encoded(number, I16) + value


def with_other_field(fields, random):
    holder = random.choice(list(structs_in(fields)))
    number, kind = key = random.choice(list(holder))
    stored = b""
    match random.randrange(6):
        case 0:
            del holder[key]
        case 1 | 2 | 3 if kind in (I16, I32, I64):
            near = holder[key] + random.choice([-1, 1]) * random.choice([1, 2, 20, 100])
            holder[key] = random.choice([near, near, 0, -1, 4, 2**31, 2**62])
        case 1 | 2 if kind == LIST:
            items = holder[key].items
            items[random.randrange(len(items)) :] = random.choices(items, k=random.randrange(3))
        case 3 if kind == LIST:
            header, *rest = thrift.encoded(holder.pop(key), LIST)
            stored = field(number, LIST, bytes([header & 240 | random.randrange(16), *rest]))
        case 4:
            new_kind = random.choice([I16, I32, I64])
            holder[random.randrange(1, 18), new_kind] = random.choice([0, 1, 4, 50, -1])
        case _:
            stored = field(random.choice([number, 40]), *random.choice(ODD_FIELDS))
    holder[99, BINARY] = b"mark"  # where `stored` goes, which curate could not encode
    return thrift.encoded(fields, STRUCT).replace(field(99, BINARY, b"\4mark"), stored)


def groups_in(data):
    """As text, so that NaN equals itself."""
    with pq.ParquetFile(pa.BufferReader(data), pre_buffer=False) as file:
        groups = [file.read_row_group(n, use_threads=False) for n in range(file.num_row_groups)]
    for group in groups:
        group.validate(full=True)
    return [repr(group.to_pylist()) for group in groups]


def check_footer(data):
    try:
        groups = groups_in(data)
    except (pa.ArrowException, OSError, ValueError, OverflowError):
        return
    numbers = range(len(groups))[::-1]  # so that every group moves
    try:
        joined = b"".join(spliced([(named(data), numbers)]))
    except CurateError:
        return
    assert groups_in(joined) == groups[::-1], "splicing changes the rows"
