"""What dedup compares of a conversation, and its MinHash sketch."""

import numpy as np
import xxhash

from curate.conversation import Conversation
from curate.words import distinct, ngram_ids, word_ids_of_each

_BIN_BITS = 7
N_HASHES = 1 << _BIN_BITS
NGRAM_WORDS = 3
_EMPTY = np.uint32(2**32 - 1)
# Fixed odd numbers, so that sketches are the same in every release.
_FACTORS = np.array([xxhash.xxh32_intdigest(b"%d" % n) | 1 for n in range(N_HASHES)], np.uint32)


def prose_of(conversation: Conversation) -> bytes:
    """User turns, reasoning and answers; never the system prompt, calls or results."""
    spoken = (m for m in conversation.messages if m.role in ("user", "assistant"))
    return b"\n".join(t.encode() for m in spoken for t in (m.reasoning_content, m.content) if t)


def sketches(texts: list[bytes]) -> list[bytes]:
    return list(map(_sketch, word_ids_of_each(texts)))


def _sketch(words: np.ndarray) -> bytes:
    """16 bits of each of the minima. Empty if there are no words.

    The n-grams are hashed once and dealt into bins, each of which gives its least. An empty bin
    takes the least of all, by a hash of its own. Either way, two texts agree in a bin with the
    probability of their Jaccard index.
    """
    ngrams = (ngram_ids(words, NGRAM_WORDS) >> 32).astype(np.uint32)
    if not len(ngrams):
        return b""
    minima = np.full(N_HASHES, _EMPTY)
    np.minimum.at(minima, (ngrams >> (32 - _BIN_BITS)).astype(np.intp), ngrams)
    if len(empty := (minima == _EMPTY).nonzero()[0]):
        minima[empty] = (distinct(ngrams)[:, None] * _FACTORS[empty]).min(axis=0)
    return minima.astype("<u2").tobytes()
