"""Sound conversations of each shape, made of real sentences drawn at random."""

import gzip
import random
import zlib
from functools import cache
from itertools import count
from string import ascii_letters

import loky
import orjson
from support.rows import LOOK_UP, assistant, call, chat, result, row, user

# datatrove gives each file to one process.
USUAL_FILES = max(16, loky.cpu_count())
_CYRILLIC = str.maketrans(ascii_letters, "абцдефгхижклмнопщрстувшчыз" * 2)
_ARABIC = str.maketrans(ascii_letters, "ابثدةفغهيجكلمنوضقرستعظشخىز" * 2)


def public_rows(shared, pattern):
    paths = sorted((shared / "data").glob(pattern))
    return [orjson.loads(x) for p in paths for x in gzip.decompress(p.read_bytes()).splitlines()]


@cache
def sentences_in(shared, pattern="reasoning/*.jsonl.gz"):
    """Of real reasoning, without any that could be read as a tag."""
    traces = (each.get("thinking") or "" for each in public_rows(shared, pattern))
    found = (sentence.strip() for trace in traces for sentence in trace.split(". "))
    return sorted({each for each in found if 20 < len(each) < 300 and "<" not in each})


class Prose:
    def __init__(self, sentences, draw):
        self.sentences, self.draw = sentences, draw

    def __call__(self, n_sentences):
        return ". ".join(self.draw.choices(self.sentences, k=n_sentences))

    def about(self, n_sentences):
        return self(self.draw.randint(n_sentences // 4 + 1, 2 * n_sentences))

    def exchange(self):
        return [user(self.about(3)), assistant(self.about(8), self.about(40))]


def chats(prose):
    """About 6 kB each. One in twenty has a second turn, and one in twenty names a vendor."""
    for number in count():
        messages = prose.exchange() + (prose.exchange() if prose.draw.random() < 0.05 else [])
        if prose.draw.random() < 0.05:
            messages[-1]["content"] += " So says ChatGPT."
        yield row(*messages, id=number)


def near_copies(prose):
    """One in ten is followed by itself with a word added, under the same id."""
    for each in chats(prose):
        yield each
        if prose.draw.random() < 0.1:
            each["messages"][-1]["content"] += " Done."
            yield each


def short_rows(prose):
    for number in count():
        a, b = number, prose.draw.randrange(1000)
        yield chat(f"What is {a} + {b}?", f"Add {b} to {a}.", f"It is {a + b}.")


def long_rows(prose):
    while True:
        yield chat(prose(3), prose.about(15_000), prose(8))


def non_latin(prose):
    """Each word is respelled, so words are as frequent as in real text. Han has no spaces."""
    sentences = prose.draw.sample(prose.sentences, 10_000)
    scripts = [
        [each.translate(_CYRILLIC) for each in sentences],
        [each.translate(_ARABIC) for each in sentences],
        ["".join(map(_as_han, each.split())) for each in sentences],
    ]
    while True:
        yield row(*Prose(prose.draw.choice(scripts), prose.draw).exchange())


def _as_han(word):
    code = zlib.crc32(word.encode())
    return chr(0x4E00 + code % 3000) + chr(0x4E00 + code // 3000 % 3000) * (len(word) > 4)


def tool_heavy(prose):
    """Twenty definitions and up to thirty short calls."""
    tools = [
        LOOK_UP | {"function": LOOK_UP["function"] | {"name": f"find_{n}", "description": prose(2)}}
        for n in range(200)
    ]
    while True:
        declared, turns = prose.draw.sample(tools, 20), [user(prose(2))]
        for n in range(prose.draw.randint(1, 30)):
            arguments = orjson.dumps({"city": prose(1), "page": n, "tags": ["a", "b"]}).decode()
            asked = call(arguments, prose.draw.choice(declared)["function"]["name"], f"id{n}")
            turns += [assistant(None, prose(1), tool_calls=[asked]), result(prose(2), f"id{n}")]
        yield row(*turns, assistant(prose(2), prose(1)), tools=declared)


def rows_of(bench, shape):
    return shape(Prose(sentences_in(bench.options.shared), random.Random(bench.options.seed)))


def write_lines(path, rows, n_bytes=float("inf")):
    """Takes from `rows` until the file has that size."""
    with path.open("wb") as file:
        for each in rows:
            n_bytes -= file.write(orjson.dumps(each, option=orjson.OPT_APPEND_NEWLINE))
            if n_bytes <= 0:
                break


def generated(bench, shape, megabytes, n_files=USUAL_FILES):
    """A folder of JSONL files."""

    def fill(folder):
        rows = rows_of(bench, shape)
        for number in range(n_files):
            write_lines(folder / f"{number:06}.jsonl", rows, megabytes * 1e6 / n_files)

    return bench.cached(f"{shape.__name__}-{megabytes:g}MB-in-{n_files}", fill)
