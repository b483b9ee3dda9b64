"""Tokens and trained tokens: with gigatoken where that is exact, else with `tokenizers`."""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import gigatoken
import numpy as np
import tokenizers
from numpy.typing import NDArray

from curate.errors import CurateError
from curate.tokens.sandbox import Span
from curate.tokens.template import Rendering
from curate.tokens.tokenizer_files import TokenizerDefinition

# The two libraries follow different Unicode versions, so they split words differently at the
# letters of Unicode 17. These ranges hold those letters, and little else that is in use.
_DISPUTED_RANGES = (
    (0x088F, 0x088F),
    (0x0C5C, 0x0C5C),
    (0x0CDC, 0x0CDC),
    (0xA7CE, 0xA7F1),
    (0x10000, 0x1CFFF),
    (0x1DF00, 0x1EFFF),
    (0x2A700, 0xDFFFF),
)
_DISPUTED_LEADS = b"\xe0\xea\xf0\xf1\xf2\xf3"  # their first bytes in UTF-8
_IS_DISPUTED = np.zeros(0x110000, dtype=np.bool_)
for _first, _last in _DISPUTED_RANGES:
    _IS_DISPUTED[_first : _last + 1] = True


class Counts(NamedTuple):
    n_tokens: int
    n_trained_tokens: int


class Tokens(NamedTuple):
    ids: NDArray[np.integer]
    trained: list[Span]  # runs of `ids`, which do not overlap

    def counts(self) -> Counts:
        return Counts(len(self.ids), sum(stop - start for start, stop in self.trained))

    def mask(self) -> NDArray[np.bool_]:
        mask = np.zeros(len(self.ids), dtype=np.bool_)
        for start, stop in self.trained:
            mask[start:stop] = True
        return mask


class Counter:
    def __init__(self, definition: TokenizerDefinition, *, reference_only: bool) -> None:
        self._definition = definition
        self._fast = None if reference_only else _load_fast(definition)
        if self._fast:
            vocabulary = self._fast.vocab
            self._token_bytes = np.zeros(self._fast.vocab_size, dtype=np.int64)
            self._token_bytes[list(vocabulary)] = list(map(len, vocabulary.values()))

    def count(self, rendering: Rendering) -> Counts:
        return self.encode(rendering).counts()

    def encode(self, rendering: Rendering) -> Tokens:
        return self._encode_fast(*rendering) or self.encode_by_reference(rendering)

    def _encode_fast(self, text: str, spans: list[Span]) -> Tokens | None:
        if not self._fast:
            return None
        data, byte_spans = _in_bytes(text, spans)
        if _has_disputed_letter(text, data):
            return None
        ids = self._fast.encode(data)
        if not spans:
            return Tokens(ids, [])
        lengths = self._token_bytes.take(ids)
        ends = lengths.cumsum()
        # Summed token lengths are offsets only if the tokens spell the text unchanged.
        if self._definition.trims_offsets or not len(ids) or ends[-1] != len(data):
            return None
        if self._definition.normalizes and self._fast.decode(ids) != data:
            return None
        return Tokens(ids, list(_runs_touching(byte_spans, ends - lengths, ends)))

    def encode_by_reference(self, rendering: Rendering) -> Tokens:
        text, spans = rendering
        if spans:
            encoding = self._reference.encode(text, add_special_tokens=False)
        else:  # without offsets it is far quicker
            [encoding] = self._reference.encode_batch_fast([text], add_special_tokens=False)
        edges = chain.from_iterable(encoding.offsets if spans else ())
        offsets, ids = np.fromiter(edges, np.int64), np.array(encoding.ids, dtype=np.uint32)
        return Tokens(ids, list(_runs_touching(spans, offsets[::2], offsets[1::2])))

    @cached_property
    def _reference(self) -> tokenizers.Tokenizer:
        try:
            return tokenizers.Tokenizer.from_buffer(self._definition.json)
        except ValueError as error:
            raise CurateError(
                f"the tokenizer's tokenizer.json cannot be loaded: {error}. Download or save it "
                "again."
            ) from error


def _load_fast(definition: TokenizerDefinition) -> gigatoken.Tokenizer | None:
    try:
        return gigatoken.Tokenizer.from_json(definition.json)
    except (RuntimeError, ValueError):  # WordPiece, Unigram, or a splitting rule that it lacks
        return None


def _has_disputed_letter(text: str, data: bytes) -> bool:
    if text.isascii() or not any(lead in data for lead in _DISPUTED_LEADS):
        return False
    codes = np.frombuffer(text.encode("utf-32-le"), dtype=np.uint32)
    return bool(_IS_DISPUTED[codes[codes >= _DISPUTED_RANGES[0][0]]].any())


def _in_bytes(text: str, spans: list[Span]) -> tuple[bytes, list[Span]]:
    if text.isascii():
        return text.encode(), spans
    edges = sorted({0, len(text), *chain(*spans)})
    pieces = [text[start:end].encode() for start, end in pairwise(edges)]
    offsets = dict(zip(edges, accumulate(map(len, pieces), initial=0), strict=True))
    return b"".join(pieces), [(offsets[start], offsets[end]) for start, end in spans]


def _runs_touching(
    spans: list[Span], starts: NDArray[np.int64], ends: NDArray[np.int64]
) -> Iterator[Span]:
    counted_to = 0
    for start, end in spans:
        first = max(counted_to, int(ends.searchsorted(start, side="right")))
        counted_to = max(counted_to, int(starts.searchsorted(end, side="left")))
        if first < counted_to:
            yield first, counted_to
