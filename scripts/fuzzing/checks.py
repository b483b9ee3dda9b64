"""What must hold for any input. A check raises on a fault, and writes to the current folder."""

import json
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import msgspec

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

POLICY = Policy("strict")
STEPS = Steps(redact=POLICY, score=True, finds_ids=True)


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
    if found := plain.read(line):
        short = read(lambda parts: reading.of_plain_row(*parts), lambda: found)
        assert kept(short) == kept(long), "plain rows differ"
    if b"\\ud83d" in line or len(line) % 8 == 0:  # the steps take longer than all the rest
        file = SourceFile(Path.cwd(), "a.jsonl", Reading(steps=STEPS), True, ())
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
    path = Path.cwd() / name.decode()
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
    (path := Path.cwd() / "mix.yaml").write_bytes(text)
    try:
        draft = Draft(path, {})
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
