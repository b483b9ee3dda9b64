"""Word hashes and sketches against their plain definitions."""

import random
import re

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from curate.dedup.prose import sketches
from curate.words import word_ids, word_ids_of_each, words_of

PIECES = ["a", "B", "7", "abcdefg", " ", "\n", "\0", ".", "é", "É", "Σ", "—", "’", "，", "中", "あ"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@given(TEXTS)
@example("abcdefgh abcdefghi abcdefghj abcdefg ABCDEFGHI")
@example(" ".join("a" * n + b + "a" * m for n in range(10) for m in range(10) for b in "ab"))
def test_words_are_found_and_told_apart(text):
    words = re.findall("[中あ]|[^\\W中あ]+", text.lower())
    assert words_of(text) == [word.encode() for word in words]
    ids = word_ids(text.encode()).tolist()
    assert list(map(ids.index, ids)) == list(map(words.index, words))


@given(st.lists(TEXTS.map(str.encode), max_size=4))
def test_texts_that_are_hashed_together_keep_their_own_words(texts):
    together = word_ids_of_each(texts)
    assert [ids.tolist() for ids in together] == [word_ids(text).tolist() for text in texts]


@pytest.mark.parametrize("n_ngrams", [6, 60, 300, 1500])
def test_sketches_agree_as_often_as_the_jaccard_index_says(n_ngrams):
    draw, shift, shares = random.Random(1), n_ngrams // 3, []
    for _ in range(40):
        words = [
            b"%x" % draw.getrandbits(draw.choice([28, 48, 72])) for _ in range(n_ngrams + 2 + shift)
        ]
        texts = [b" ".join(words[:-shift]), b" ".join(words[shift:])]
        first, second = (np.frombuffer(sketch, "<u2") for sketch in sketches(texts))
        shares.append((first == second).mean())
    assert np.mean(shares) == pytest.approx(0.5, abs=0.025)
    assert np.std(shares) < 0.06  # 128 independent hashes give 0.044
