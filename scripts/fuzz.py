"""Fuzz curate's own parsers, under caps on time and memory.

    uv run --with atheris scripts/fuzz.py FOLDER [TARGET ...] [--seconds 60] [--seed 1]

Each target gets two passes. In one, atheris steers mutations by coverage. The other repeats a
piece of an input, and looks for time that grows faster than the size. The shortest input for each
kind of fault is left in FOLDER, and the exit status is 1 if there is one. Recipes are only checked.
"""

import argparse
import ast
import json
import os
import re
import resource
import signal
import subprocess
import sys
import tempfile
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple
from unittest.mock import patch

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import atheris
import msgspec
from jinja2 import TemplateSyntaxError
from ruamel.yaml import YAML
from support import dialects, logs, rows, secrets
from support.containers import CONTAINERS
from support.project import json_lines

from curate.conversation import Conversation, conversations_in, text_table
from curate.decoding import decode
from curate.errors import CurateError
from curate.judges.judge import Verdict
from curate.judges.remote.replies import first_choice, read_verdict
from curate.recipe.agreement import check_agreement
from curate.recipe.draft import Draft
from curate.recipe.model import Recipe
from curate.redaction.policy import Policy
from curate.redaction.redactor import Redactor
from curate.scan.facts import facts_batch, facts_of
from curate.scan.steps import Stepper
from curate.sources.containers import framed, json_values
from curate.sources.dialects.plain import PlainRows
from curate.sources.layout import check_columns
from curate.sources.reader import SourceFile
from curate.sources.reading import Document, Reading, Steps
from curate.sources.record import MALFORMED, BadFile, Locator, decode_record, refusal
from curate.tokens import sandbox
from curate.tokens.template import ChatTemplate, Renderer, RenderError

ROOT = Path(__file__).resolve().parents[1]
MAX_SECONDS = 1
MAX_MEMORY_BYTES = 4 << 30
GROWN_BYTES = (3000, 20_000)
SCRATCH = Path(tempfile.gettempdir())  # a folder of the run's own, once it has started
POLICY = Policy("strict")
STEPS = Steps(redact=POLICY, score=True, finds_ids=True)
# In the second pass, what stands between the first two is repeated, and the third is its number.
OPEN, CLOSE, NUMBER = "⟦", "⟧", "№"
SIGNS = [*" \n\r\t\"'`\\,:;.-_=@/<>[]{}()|#%*&!~+0aAé\0", "```", "\\n", '""', "\ud83d", "\\ud83d"]
ODD_VALUES = [None, True, False, 0, -1, 1.5, 10**30, float("nan"), "", " ", "\ud83d", [], {}, [[]]]
ODD_VALUES += [[{}], [None], ["a"], {"\ud83d": 1}, "{}", "[{'a': {1}}]", "{'a': 1j}", "{1: b'a'}"]


def conversations():
    private = rows.chat("I am ann@corp.io, in /home/annika/. password = 'Tulip#42x'")
    private["messages"].insert(0, rows.system("Be brief."))
    return [private, rows.tool_chat({"city": "Oslo", "days": 1.5})]


def row_seeds():
    written = [
        write(row)
        for name, write in dialects.DIALECTS.items()
        for row in conversations()
        if dialects.can_hold(name, row)
    ]
    in_xml = dialects.hermes_tags(conversations()[1])
    in_xml["messages"][2]["content"] = (
        "<tool_call>\n<function=look_up>\n<parameter=city>\nOslo\n</parameter>\n</function>\n"
        "</tool_call>"
    )
    namespace = (
        "<|start|>developer<|message|># Tools\n\n## functions\n\nnamespace functions {\n// Look.\n"
        'type f = (_: {\n// A.\na?: "x" | "y", // default: x\nb: { c: number[] },\n}) => any;\n'
        "} // namespace functions<|end|><|start|>user<|message|>Hi<|end|>"
    )
    solution = "<|begin_of_thought|>a<|end_of_thought|><|begin_of_solution|>b<|end_of_solution|>"
    more = [in_xml, {"text": namespace}, rows.chat(reasoning=None, answer=solution)]
    more += [rows.chat(reasoning=None, answer="a</think>b"), {"question": "a", "answer": "b"}]
    return [json_lines([row]) for row in [*conversations(), *written, *more]]


def container_seeds():
    """A file's name, and then its bytes."""
    table = [*conversations(), rows.chat()]
    seeds = []
    for name, write in CONTAINERS.items():
        if name.lower().endswith(("json", "jsonl", "sv")):
            write(SCRATCH / name, table)
            seeds.append(name.encode() + b"\n" + (SCRATCH / name).read_bytes())
    by_column = {"prompt": {"0": "a", "1": "b"}, "completion": {"0": "c", "1": "d"}}
    split = {"columns": ["prompt", "completion"], "data": [["a", "b"]]}
    seeds += [b"a.json\n" + json_lines([whole]) for whole in (by_column, split, {"0": rows.chat()})]
    return [*seeds, b'a.csv\nsep=,\nTitle\nprompt,completion,id\na,"b\n""c""",1\n\nd,e,2']


def log_seeds():
    writers = [logs.claude_code, logs.codex, logs.pi, lambda row, _: row["messages"]]
    writers += [lambda *a, w=write: [w(*a)] * 2 for write in (logs.opencode, logs.hermes_export)]
    sessions = [write(row, "s1") for write in writers for row in conversations()]
    boundaries = {
        logs.claude_code: {"type": "system", "subtype": "compact_boundary", "uuid": "b"},
        logs.codex: {"type": "compacted", "payload": {"message": "So far."}},
        logs.pi: {"type": "compaction", "summary": "So far.", "firstKeptEntryId": "e2"},
    }
    for write, boundary in boundaries.items():
        lines = write(conversations()[1], "s1")
        sessions.append([*lines[:-1], boundary, lines[-1]])
    old = [message | {"active": 0, "compacted": 1} for message in rows.chat()["messages"]]
    compacted = rows.row(*old, rows.user("[CONTEXT SUMMARY]: So far."), rows.assistant())
    sessions.append([logs.hermes_export(compacted, "s1")] * 2)
    return list(map(json_lines, sessions))


def recipe_seeds():
    pages = "\n".join(path.read_text() for path in sorted(ROOT.glob("docs/*.md")))
    usual = {"tokenizer": "a", "sources": {"a": {"path": "a.jsonl", "budget": "5k rows"}}}
    texts = re.findall(r"```yaml\n(.*?)```", pages, re.DOTALL)
    shown = (YAML(typ="safe").load(text) for text in texts)
    whole = [json_lines([usual | keys]) for keys in shown if type(keys) is dict]
    return [*whole, *(text.encode() for text in texts), b"a: &a !!set {b}\n<<: *a\n? [c]\n: 1"]


def reply_seeds():
    options = [{"token": "1", "logprob": -0.1}, {"token": " 0", "logprob": -2.5}]
    logprobs = {"content": [options[0] | {"top_logprobs": options}]}
    texts = ['{"reasoning": "a", "verdict": 1}', '<think>0</think>```json\n{"verdict": 1}```', "1"]
    choices = ({"message": {"content": text}, "logprobs": logprobs} for text in texts)
    return [json_lines([{"choices": [choice | {"finish_reason": "stop"}]}]) for choice in choices]


def text_seeds():
    makers = list(secrets.secret_makers(Random(0)).values())
    texts = [place(name, make()) for place in secrets.PLACES.values() for name, make in makers[::7]]
    key = "\n".join(makers[-6][1]() for _ in range(2))
    texts += [
        f"-----BEGIN PRIVATE KEY-----\nProc-Type: 4\n{key}\n-----END PRIVATE KEY-----",
        "Ask @annika at Acme Inc, ann@corp.io, phone +1 415-555-0132, host 81.2.69.142",
        "Cookie: a=b12345678901c; curl -u ann:Tulip42 x://ann:Tulip42@db/ my password is Oak42!",
        json.dumps({"path": "C:\\Users\\annika\\a", "card": 4111111111111111, "pin": 123456}),
    ]
    return [json_lines([text]) for text in texts]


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
    name, _, rest = data.partition(b"\n") if target.check is check_file else (b"", b"", data)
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


def kept(found):
    """All that the scan keeps of these rows."""
    return [
        (facts_of("", locator, row), row.conversation if type(row) is Document else None)
        for locator, row in found
        if row
    ]


def check_storing(found):
    if not (of_rows := kept(found)):
        return
    assert "raw object at" not in repr(of_rows).lower(), "a float shows as its address"
    facts_batch([facts for facts, _ in of_rows])
    chats = [conversation for _, conversation in of_rows if conversation]
    assert [Conversation.unpacked(chat.packed()) for chat in chats] == chats, "packing changes it"
    table = text_table(chats)
    assert conversations_in(table) == chats, "Arrow changes it"
    list(map(decode, table.to_pylist()))


def check_row(line):
    def read(way, value):
        try:
            return [(Locator(1, 0, 0), way(value()))]
        except MALFORMED as error:
            return [(Locator(1, 0, 0), refusal(error))]

    reading, plain = Reading(), PlainRows()
    long = read(reading.of_row, lambda: decode_record(line))
    check_storing(long)
    with suppress(*MALFORMED):
        plain.expect(decode_record(line))
    if turns := plain.turns(line):
        assert kept(read(reading.of_plain_row, lambda: turns)) == kept(long), "plain rows differ"
    if b"\\ud83d" in line or len(line) % 8 == 0:  # the steps take longer than all the rest
        file = SourceFile(SCRATCH, "a.jsonl", Reading(steps=STEPS), True, ())
        check_storing(Stepper(file).apply(iter(long)))


def scanned(file, block_bytes):
    """None if the file is refused, for a reason that curate knows."""
    found, n_before = [], 0
    try:
        for block in file.blocks(block_bytes):
            read = file.read(block)
            number = 0
            for locator, row in Stepper(file).apply(read) if file.reading.steps else read:
                number = locator.source_row
                found.append((locator._replace(source_row=n_before + number), row))
            n_before += number
    except CurateError as error:
        if not isinstance(error.__cause__, BadFile):
            raise error.__cause__ or error from None
        return None
    return found


def check_file(data, reading=Reading(carry={"own": "id"})):  # noqa: B008
    name, _, content = data.partition(b"\n")
    path = SCRATCH / name.decode()
    path.write_bytes(content)
    file = SourceFile.at(path, path.name, reading, is_named=True)
    whole = scanned(file, 1 << 30)
    small = 20 + len(content) // 6
    with (
        patch.object(framed, "BUFFER_BYTES", small),
        patch.object(json_values, "_SLICE_BYTES", small),
    ):
        in_blocks = scanned(file, small)
    assert (whole is None) == (in_blocks is None), "the block size decides if it can be read"
    if whole is None:
        return None
    assert kept(whole) == kept(in_blocks), "the block size changes the rows"
    check_storing(whole)
    numbers = [locator.source_row for locator, _ in whole]
    assert len(set(numbers)) == len(numbers), "two rows have one number"
    documents = {at: row for at, row in whole if type(row) is Document and not row.window}
    if not reading.steps:
        seen = [document.conversation for document in documents.values()]
        assert list(file.fetch(list(documents))) == seen, "fetch gives other rows"
    with suppress(ValueError, RecursionError):
        if documents and path.suffix == ".json" and type(array := json.loads(content)) is list:
            assert len(array) == len(whole), "a row has no outcome"
    with suppress(CurateError):
        check_columns([file])
    return whole


def check_log(lines):
    steps = STEPS if len(lines) % 4 == 0 else Steps()
    found = check_file(b"a.jsonl\n" + lines, Reading(carry={"own": "id"}, steps=steps))
    assert found != [] or not lines.strip(b" \r\n[]"), "the log has no outcome"


def check_recipe(text):
    (SCRATCH / "mix.yaml").write_bytes(text)
    try:
        draft = Draft(SCRATCH / "mix.yaml", {})
    except CurateError:
        return
    if recipe := draft.validate(Recipe):
        check_agreement(recipe, draft, counts_trained_tokens=True)
    assert recipe or draft.has_mistakes, "it is refused without a reason"


def check_reply(body):
    if choice := first_choice(body):
        verdict = read_verdict(choice, 512)
        assert not isinstance(verdict, Verdict) or 0 <= verdict.probability <= 1, "no probability"
        msgspec.json.encode(choice.fields())


def is_json(text):
    try:
        return type(msgspec.json.decode(text)) in (dict, list)
    except (msgspec.DecodeError, RecursionError):
        return False


def check_redaction(line):
    text = line.decode(errors="replace")
    with suppress(ValueError, RecursionError):
        text = str(json.loads(text)).encode(errors="replace").decode()
    texts = [text, json.dumps({"a": text})]
    for old, new in zip(texts, Redactor(POLICY).redact(texts), strict=True):
        assert is_json(new.text) or not is_json(old), "JSON is broken"
        assert new.kinds or new.text == old, "a change is not counted"


VALUES = (
    "t|a|a|tools|messages[0].content|messages|length > 2|loop.index|m()|m(a)|m|ns.n|t.function|"
    "caller()|c.next()|j()|t.x|tools[0].x|range(2)|list|'<'|self.b()"
)
VALUES = re.split(r"\|(?!length|list)", VALUES)
STATEMENTS = [
    *("{{ $ }}", "{{ $ }}", "{{ $ is defined }}", "@@", "@@", "{% set ? = $ %}"),
    *["{% for t in tools %}@{% endfor %}"] * 4,
    "{% for t in tools if $ %}@{% else %}@{% endfor %}",
    "{% for ? in messages %}@{% endfor %}",
    *("{% if $ %}@{% endif %}", "{% if $ %}@{% elif $ %}@{% else %}@{% endif %}"),
    *("{% macro m(?=$) %}@{% endmacro %}", "{% macro range(?=1) %}@{% endmacro %}"),
    *("{% call m() %}@{% endcall %}", "{% with ? = $ %}@{% endwith %}"),
    *("{% set ? %}@{% endset %}", "{% set ns = namespace(n=$) %}", "{% set ns.n = $ %}"),
    *("{% set c = cycler(1, 2, 3) %}{% set j = joiner() %}", "{% set t.x %}@{% endset %}"),
    *("{% break %}", "{% continue %}", "{% generation %}@{% endgeneration %}"),
    *("{% filter upper %}@{% endfilter %}", "{% autoescape $ %}@{% endautoescape %}"),
    *("{% block b %}@{% endblock %}", "{% block b scoped %}@{% endblock %}"),
]
CHOICES = {"@": STATEMENTS, "$": VALUES, "?": ["a", "t", "tools", "m"]}


def template_of(data):
    """Each byte chooses what fills the first gap."""
    text = "@@"
    for byte in data[:40]:
        text = re.sub(r"[@$?]", lambda m, n=byte: (c := CHOICES[m[0]])[n % len(c)], text, count=1)
    return text.translate(str.maketrans("@$?", "-1a"))


def check_template(data):
    template = ChatTemplate("own", {"default": template_of(data)}, {}, None)
    chats = [
        Reading().of_row(rows.row(*[rows.user(f"<{n}")] * n, tools=[rows.LOOK_UP] * 2)).conversation
        for n in (3, 1, 4)
    ]

    def rendered(renderer, conversation):
        try:
            text, spans = renderer.render(conversation)
        except RenderError:
            return None
        return None if " at 0x" in text.lower() else (text, spans)

    try:
        with patch.object(sandbox, "wrap_steady_loops", lambda tree, wrap: tree):
            plain = Renderer(template)
        plain._tools = plain._tools.__wrapped__  # so that rows share nothing
        expected = [rendered(plain, chat) for chat in chats]
    except (CurateError, SyntaxError, TemplateSyntaxError):
        return
    renderer = Renderer(template)
    assert [rendered(renderer, chat) for chat in chats] == expected, "the shortcut differs"


class Target(NamedTuple):
    check: Callable[[bytes], object]  # raises on a fault
    seeds: Callable[[], list[bytes]]
    code: tuple[str, ...] = ()  # whose words go into inputs; without any, atheris mutates bytes
    share_of_raw: float = 0.05  # of the mutations that pay no heed to JSON


TARGETS = {
    "containers": Target(check_file, container_seeds, ("sources/containers/*.py",), 0.7),
    "dialects": Target(check_row, row_seeds, ("sources/dialects/*.py", "redaction/doc*.py")),
    "logs": Target(check_log, log_seeds, ("sources/logs/*.py",)),
    "recipes": Target(check_recipe, recipe_seeds, ("recipe/*.py",), 0.2),
    "replies": Target(check_reply, reply_seeds, ("judges/remote/replies.py", "sources/*/text.py")),
    "redaction": Target(check_redaction, text_seeds, ("redaction/*.py",)),
    "templates": Target(check_template, lambda: [Random(n).randbytes(20) for n in range(50)]),
}


class OutOfTime(BaseException):
    """No `except Exception` takes it for a damaged file."""


def _interrupt(*_):
    raise OutOfTime


class Run:
    def __init__(self, name, folder):
        self.target, self._name, self._folder = TARGETS[name], name, folder
        self._n_inputs, self._end = 0, None
        signal.signal(signal.SIGPROF, _interrupt)

    def count(self, seconds):
        """One more input, or the end of the process: libFuzzer's loop never returns."""
        self._end = self._end or time.process_time() + seconds
        if time.process_time() > self._end:
            print(self._n_inputs, flush=True)
            os._exit(0)
        self._n_inputs += 1

    def seconds_for(self, data, limit=MAX_SECONDS, *, shown=None):
        """A fault is noted, and takes no time. `shown` stands for the input in the note."""
        start = time.process_time()
        try:
            try:
                signal.setitimer(signal.ITIMER_PROF, limit)
                self.target.check(data)
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
        except (Exception, OutOfTime) as error:
            self._note(error, shown or data)
            return 0
        return time.process_time() - start

    def _note(self, error, data):
        frames = traceback.extract_tb(error.__traceback__)
        *_, last = (f for f in frames if str(ROOT) in f.filename and f.name != "_interrupt")
        kind = f"{self._name}-{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
        path = self._folder / f"{kind}.input"
        if not path.exists() or len(data) < path.stat().st_size:
            path.write_bytes(data)
            report = "".join(traceback.format_exception(error))
            path.with_suffix(".txt").write_text(report, errors="backslashreplace")


def by_coverage(run, seeds, seconds, seed):
    for module in [m for name, m in sys.modules.items() if name.startswith("curate.")]:
        members = [
            v for v in vars(module).values() if getattr(v, "__module__", 0) == module.__name__
        ]
        members += [v for kind in members if isinstance(kind, type) for v in vars(kind).values()]
        for member in members:
            if hasattr(function := getattr(member, "__wrapped__", member), "__code__"):
                atheris.instrument_func(function)
    (corpus := SCRATCH / "corpus").mkdir()
    for number, data in enumerate(seeds):
        (corpus / str(number)).write_bytes(data)

    def mutator(data, max_size, seed):
        new = mutated(data or seeds[0], Random(seed), run.target)
        return new if len(new) <= max_size else data

    def check(data):
        run.count(seconds)
        if data:
            run.seconds_for(data)

    options = [f"-seed={seed}", "-max_len=8000", "-timeout=600", f"-artifact_prefix={SCRATCH}/"]
    mutation = {"custom_mutator": mutator} if run.target.code else {}
    atheris.Setup(["fuzz", str(corpus), *options], check, **mutation)
    atheris.Fuzz()


def by_growth(run, seeds, seconds, seed):
    """Four times the size may take nine times as long."""
    random = Random(seed)
    while True:
        run.count(seconds)
        data = random.choice(seeds)
        for _ in range(random.randrange(3)):
            data = mutated(data, random, run.target)
        data = mutated(data, random, run.target, grows=True)
        usual = run.seconds_for(grown(data, 100), shown=data)
        for n_bytes in GROWN_BYTES:
            taken = run.seconds_for(grown(data, n_bytes), shown=data)
            if taken > 2 * usual + 0.008:
                run.seconds_for(grown(data, 4 * n_bytes), 9 * taken, shown=data)
                break


PASSES = {"coverage": by_coverage, "growth": by_growth}


def one_pass(options):
    global SCRATCH
    SCRATCH = options.scratch
    warnings.simplefilter("ignore")
    resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    run = Run(options.targets[0], options.folder)
    seeds = run.target.seeds()
    for data in seeds:  # the first inputs load rules and open DuckDB
        run.seconds_for(data, 60)
    PASSES[options.only](run, seeds, options.seconds, options.seed)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("targets", nargs="*", default=list(TARGETS), help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, default=60, help="of CPU, for each pass")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=PASSES, help="run just this pass")
    parser.add_argument("--scratch", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.scratch:
        return one_pass(options)
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.targets:
        ways = list(PASSES) if TARGETS[name].code else ["coverage"]
        for way in filter(lambda way: options.only in (None, way), ways):
            with tempfile.TemporaryDirectory() as scratch:
                line = [sys.executable, __file__, options.folder, name, f"--only={way}"]
                line += [f"--{key}={vars(options)[key]}" for key in ("seconds", "seed")]
                child = subprocess.run(
                    [*line, f"--scratch={scratch}"],
                    capture_output=True,
                    env=os.environ | {"PYTHONHASHSEED": "0"},
                )
                for path in Path(scratch).glob("crash-*"):
                    (options.folder / f"{name}-{path.name}.input").write_bytes(path.read_bytes())
            if child.returncode:
                sys.exit(f"{name}, {way}: {child.stderr[-3000:].decode(errors='replace')}")
            print(f"{name:12}{way:10}{int(child.stdout):10,} inputs", flush=True)
    faults = sorted(map(str, options.folder.glob("*.input")))
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main())
