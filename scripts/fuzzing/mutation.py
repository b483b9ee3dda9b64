"""Change an input of text or of JSON lines, or make it grow."""

import ast
import json
import re
from functools import cache

from support.project import json_lines

from fuzzing import ROOT

# In the second pass, what stands between the first two is repeated, and the third is its number.
OPEN, CLOSE, NUMBER = "⟦", "⟧", "№"
SIGNS = [*" \n\r\t\"'`\\,:;.-_=@/<>[]{}()|#%*&!~+0aAé\0", "```", "\\n", '""', "\ud83d", "\\ud83d"]
ODD_VALUES = [None, True, False, 0, -1, 1.5, 10**30, float("nan"), "", " ", "\ud83d", [], {}, [[]]]
ODD_VALUES += [[{}], [None], ["a"], {"\ud83d": 1}, "{}", "[{'a': {1}}]", "{'a': 1j}", "{1: b'a'}"]


@cache
def words_in(*paths):
    """The keys and special tokens that the code spells out, also inside its patterns."""
    files = (file for path in paths for file in sorted((ROOT / "curate").glob(path)))
    found = set()
    for node in (node for file in files for node in ast.walk(ast.parse(file.read_text()))):
        text = node.value if isinstance(node, ast.Constant) else None
        text = text.decode("latin-1") if type(text) is bytes else text
        if type(text) is str and text.count(" ") < 4:
            found.update([text], re.findall(r"[\w<>/=:@-]{3,}", text))
        elif isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
            found.add(node.target.id)
    return sorted(word for word in found if len(word) < 50)


def places_in(value):
    for key in list(value) if type(value) is dict else range(len(value)):
        yield value, key
        if type(value[key]) in (dict, list):
            yield from places_in(value[key])


def mutated_text(text, random, words, *, grows=False):
    """Cuts fall between words, since a broken token is seldom of interest."""
    parts = re.findall(r"<[^<>]{1,25}>|\w+|\W", text)
    at = random.randint(0, len(parts))
    stop = at + random.choice([0, 0, 0, 1, 2, 5, 20])
    piece = "".join(
        random.choice(random.choice([SIGNS, words, parts or SIGNS]))
        for _ in range(random.choice([1, 1, 1, 2, 3]))
    )
    if grows:
        piece = OPEN + ("".join(parts[at:stop]) or piece) + CLOSE + random.choice(["", *SIGNS])
    return "".join([*parts[:at], piece * (grows or random.random() < 0.9), *parts[stop:]])


def mutated_lines(data, random, words, *, grows):
    """Raises ValueError unless each line is JSON."""
    lines = list(map(json.loads, data.splitlines()))
    places = list(places_in(lines))
    holder, key = random.choice(places)
    old, other = holder[key], json.loads(json.dumps(next(h[k] for h, k in [random.choice(places)])))
    words = random.choice([words] * 9 + [["\ud83d", "id", "cwd"]])
    new = random.choice([random.choice(ODD_VALUES), random.choice(words), other, json.dumps(old)])
    if type(old) is str and (grows or random.random() < 0.6):
        holder[key] = mutated_text(old, random, words, grows=grows)
    elif grows:
        texts = [(h, k) for h, k in places_in([old]) if type(h[k]) is str]
        for inner, at in random.sample(texts, min(len(texts), random.randint(0, 2))):
            inner[at] += NUMBER
        holder[key] = OPEN
        end = "\n" if holder is lines else ", " + f'"a{NUMBER}": ' * (type(holder) is dict)
        piece = f"{OPEN}{json.dumps(old)}{end}{CLOSE}{json.dumps(old)}".replace("\\u2116", NUMBER)
        return json_lines(lines).replace(json.dumps(OPEN).encode(), piece.encode())
    else:
        match random.randrange(5):
            case 0:
                del holder[key]
            case 1 | 2 if type(holder) is dict:
                holder[random.choice(words)] = new
            case 1 | 2:
                holder.insert(key, random.choice([old, new]))
            case 3:
                holder[key] = random.choice([[old], {random.choice(words): old}, new])
            case 4:
                holder[key] = new
    return json_lines(lines).replace(b"\\u27e6", OPEN.encode()).replace(b"\\u27e7", CLOSE.encode())


def mutated(data, random, target, *, grows=False):
    words = words_in(*target.code)
    name, _, rest = data.partition(b"\n") if target.starts_with_name else (b"", b"", data)
    try:
        if random.random() < target.share_of_raw:
            raise ValueError
        rest = mutated_lines(rest, random, words, grows=grows)
    except (ValueError, IndexError, RecursionError):
        text = mutated_text(rest.decode(errors="replace"), random, words, grows=grows)
        rest = text.encode(errors="surrogatepass")
    return name + b"\n" * bool(name) + rest


def grown(data, n_bytes):
    def repeated(found):
        numbers = range(n_bytes // len(found[1]))
        return b"".join(found[1].replace(NUMBER.encode(), b"%05d" % n) for n in numbers)

    return re.sub(f"(?s){OPEN}(.+?){CLOSE}".encode(), repeated, data)
