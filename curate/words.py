"""Text as the words that scores and similarities count."""

import re
from itertools import accumulate, pairwise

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
    return _spaced(text.encode()).translate(_FOLD).split()


def word_ids(text: bytes, *, with_operators: bool = True) -> np.ndarray:
    """A hash of each word."""
    return _hashed(_spaced(text), _FOLD_BUT_OPERATORS if with_operators else _FOLD)[0]


def word_ids_of_each(texts: list[bytes]) -> list[np.ndarray]:
    """Hashed together, since each call of numpy costs as much as a few hundred words."""
    spaced = list(map(_spaced, texts))
    ids, starts = _hashed(b" ".join(spaced), _FOLD_BUT_OPERATORS)
    cuts = starts.searchsorted(list(accumulate((len(s) + 1 for s in spaced), initial=0)))
    return [ids[start:stop] for start, stop in pairwise(cuts.tolist())]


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


def _hashed(spaced: bytes, folding: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Each word's hash and offset. One of up to 16 bytes is read as numbers, with no object."""
    folded = spaced.translate(folding)
    padded = b" %b        " % folded
    is_space = np.frombuffer(padded, np.uint8) == ord(" ")
    edges = (is_space[1:] != is_space[:-1]).nonzero()[0]
    starts, stops = edges[::2], edges[1::2]
    lengths = stops - starts
    eight_bytes = np.ndarray(len(folded), "<u8", padded, offset=1, strides=1)
    ids: np.ndarray = eight_bytes[starts] & _FIRST_BYTES.take(lengths, mode="clip")
    long = (lengths > 8).nonzero()[0]
    ids[long] += _mixed(_mixed(eight_bytes[stops[long] - 8]) + lengths[long].view(np.uint64))
    if len(longer := (lengths > 16).nonzero()[0]):
        spans = zip(starts[longer].tolist(), stops[longer].tolist(), strict=True)
        ids[longer] = [xxhash.xxh3_64_intdigest(folded[start:stop]) for start, stop in spans]
    return _mixed(ids), starts


def _mixed(ids: np.ndarray) -> np.ndarray:
    ids *= MIXER
    ids ^= ids >> 29
    return ids


def _spaced(text: bytes) -> bytes:
    """Does for other characters what the foldings do for ASCII."""
    if not text.isascii():
        # Most texts have only a few, and patterns are slow.
        others = text.translate(None, _ASCII).decode()
        if others.lower() != others:
            text = text.decode().lower().encode()
        for mark in map(str.encode, set(_PUNCTUATION.findall(others))):
            text = text.replace(mark, b" " * len(mark))  # of one length, it takes one pass
        if _UNSPACED.search(others):
            text = " ".join(_UNSPACED.split(text.decode())).encode()
    return text
