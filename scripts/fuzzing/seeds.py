"""The sound inputs from which mutations start."""

import json
import re
from pathlib import Path
from random import Random

from ruamel.yaml import YAML
from support import dialects, logs, rows, secrets
from support.containers import CONTAINERS
from support.project import json_lines

from fuzzing import ROOT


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
            write(Path(name), table)
            seeds.append(name.encode() + b"\n" + Path(name).read_bytes())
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
