"""Thrift's compact protocol, as far as a Parquet footer uses it."""

from typing import Any, BinaryIO, NamedTuple

TRUE, FALSE, BYTE, I16, I32, I64, DOUBLE, BINARY, LIST = range(1, 10)
STRUCT = 12
_WIDTHS = {TRUE: 0, FALSE: 0, BYTE: 1, DOUBLE: 8}  # these stay bytes
_LONG = 15  # a list's length, or the step between two fields, has four bits up to this

Struct = dict[tuple[int, int], Any]  # by each field's number and kind


class List(NamedTuple):
    kind: int
    items: list[Any]


def read(file: BinaryIO, kind: int) -> Any:
    """Raises ValueError at what pyarrow would not write, such as a map or a repeated field."""
    if kind in (I16, I32, I64):
        zigzag = _read_varint(file)
        return (zigzag >> 1) ^ -(zigzag & 1)
    if kind == STRUCT:
        fields: Struct = {}
        number = 0
        while header := _take(file, 1)[0]:
            step, inner = divmod(header, 16)
            last, number = number, number + step if step else read(file, I16)
            if not last < number < 2**15:
                raise ValueError(f"field {number} follows field {last}")
            fields[number, inner] = read(file, inner)
        return fields
    if kind == LIST:
        length, inner = divmod(_take(file, 1)[0], 16)
        length = _read_varint(file) if length == _LONG else length
        stored = BYTE if inner in (TRUE, FALSE) else inner
        return List(inner, [read(file, stored) for _ in range(length)])
    if kind != BINARY and kind not in _WIDTHS:
        raise ValueError(f"a value is of the kind {kind}")
    return _take(file, _read_varint(file) if kind == BINARY else _WIDTHS[kind])


def encoded(value: Any, kind: int) -> bytes:
    if kind in (I16, I32, I64):
        return _varint((value << 1) ^ (value >> 63))
    if kind == STRUCT:
        chunks, last = [], 0
        for (number, inner), field in sorted(value.items()):
            step = number - last if 0 < number - last <= _LONG else 0
            chunks += [bytes([step * 16 + inner]), b"" if step else encoded(number, I16)]
            chunks.append(encoded(field, inner))
            last = number
        return b"".join(chunks) + b"\0"
    if kind == LIST:
        length = len(value.items)
        header = bytes([min(length, _LONG) * 16 + value.kind]) + _varint(length) * (length >= _LONG)
        return header + b"".join(encoded(item, value.kind) for item in value.items)
    return (_varint(len(value)) if kind == BINARY else b"") + bytes(value)


def _take(file: BinaryIO, n_bytes: int) -> bytes:
    if n_bytes >= 2**31 or len(content := file.read(n_bytes)) < n_bytes:
        raise ValueError("it ends within a value")
    return content


def _read_varint(file: BinaryIO) -> int:
    number = 0
    for shift in range(0, 64, 7):
        number |= ((byte := _take(file, 1)[0]) & 127) << shift
        if byte < 128 and number < 2**64:
            return number
    raise ValueError("a number has over 64 bits")


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
