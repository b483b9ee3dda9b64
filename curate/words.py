"""Text as the words that scores and similarities count."""

import re

import numpy as np
import xxhash

MIXER = np.uint64(0x9E3779B97F4A7C15)
_ASCII = bytes(range(128))
_FIRST_BYTES = np.array([(1 << 8 * n) - 1 for n in range(9)], np.uint64)


def _folding(kept: str) -> bytes:
    """Lowercases ASCII, and turns its other punctuation into spaces."""
    folded = (ord(c.lower()) if c.isalnum() or c in kept else 32 for c in map(chr, range(128)))
    return bytes([*folded, *range(128, 256)])


_FOLD, _FOLD_BUT_OPERATORS = _folding(""), _folding("+-*/#<>=^%")
_PUNCTUATION = re.compile("[\xa0-\xbf\u2000-\u206f\u3000-\u303f\uff01-\uff0f\uff1a-\uff1f]")
# Scripts without spaces: each character is a word.
_UNSPACED = re.compile("([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff])")


def words_of(text: str) -> list[bytes]:
    return _spaced(text).translate(_FOLD).split()


def word_ids(text: str, *, with_operators: bool = True) -> np.ndarray:
    """A hash of each word. One of up to eight bytes is read as a number, and costs no object."""
    folded = _spaced(text).translate(_FOLD_BUT_OPERATORS if with_operators else _FOLD)
    padded = b" %b        " % folded
    is_space = np.frombuffer(padded, np.uint8) == ord(" ")
    edges = (is_space[1:] != is_space[:-1]).nonzero()[0]
    starts, stops = edges[::2], edges[1::2]
    lengths = stops - starts
    eight_bytes = np.ndarray(len(folded), "<u8", padded, offset=1, strides=1)
    ids: np.ndarray = eight_bytes[starts] & _FIRST_BYTES.take(lengths, mode="clip")
    if len(long := (lengths > 8).nonzero()[0]):
        spans = zip(starts[long].tolist(), stops[long].tolist(), strict=True)
        ids[long] = [xxhash.xxh3_64_intdigest(folded[start:stop]) for start, stop in spans]
    ids *= MIXER
    ids ^= ids >> 29
    return ids


def ngram_ids(words: np.ndarray, size: int) -> np.ndarray:
    """A text of fewer words is one n-gram. The high bits of an id are the well-mixed ones."""
    size = min(size, len(words))
    ids: np.ndarray = words[: len(words) - size + 1] * MIXER
    for offset in range(1, size):
        ids += words[offset : offset + len(ids)]
        ids *= MIXER
    return ids


def distinct(ids: np.ndarray) -> np.ndarray:
    """Sorted. `np.unique` goes through a hash table, which takes ten times as long."""
    ids = np.sort(ids)
    return np.concatenate([ids[:1], ids[1:][ids[1:] != ids[:-1]]])


def _spaced(text: str) -> bytes:
    """Does for other characters what the foldings do for ASCII."""
    if not text.isascii():
        # Most texts have only a few, and patterns are slow.
        others = text.encode().translate(None, _ASCII).decode()
        if others.lower() != others:
            text = text.lower()
        for mark in set(_PUNCTUATION.findall(others)):
            text = text.replace(mark, " ")
        if _UNSPACED.search(others):
            text = " ".join(_UNSPACED.split(text))
    return text.encode()
