"""Read a recipe's benchmarks into the index that measuring searches."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from curate.errors import CurateError, suggestion
from curate.plan import Plan
from curate.recipe.transforms import Benchmark
from curate.rules.benchmarks import NGRAM_WORDS, Item, ngrams_of, write_index
from curate.runtime.keys import cache_key
from curate.runtime.workspace import Workspace
from curate.sources.containers import open_container
from curate.sources.dialects.fields import paths_in, pick
from curate.sources.reader import SourceFile, explaining_damage
from curate.sources.reading import Reading, as_record
from curate.sources.record import MALFORMED, BadFile, Record, refusal
from curate.words import distinct

_PROBLEM_FIELDS = ("question_content", "problem", "question", "prompt", "instruction", "text")
_ID_FIELDS = ("question_id", "task_id", "unique_id", "id")
_log = logging.getLogger(__name__)


def benchmark_index(plan: Plan, workspace: Workspace) -> Path | None:
    specs = plan.recipe.decontaminate
    if not specs:
        return None
    files = {name: [(f.key, f.name) for f in found] for name, found in plan.benchmarks.items()}
    key = cache_key(files, [spec.model_dump() for spec in specs.values()])
    path = workspace.cache / "benchmarks" / key
    if not path.exists():
        items = [i for n, spec in specs.items() for i in _items(n, spec, plan.benchmarks[n])]
        with workspace.writing(path) as temporary:
            write_index(items, temporary)
    return path


def _items(name: str, spec: Benchmark, files: list[SourceFile]) -> list[Item]:
    items = []
    for file in files:
        for number, record in _records(file):
            place = f"{file.name}:{number}"
            if (text := _problem(record, spec.field)) is None:
                hint = suggestion(spec.field or "question", list(paths_in(record))[:100])
                raise CurateError(
                    f"decontaminate.{name}: {place} has no text to look for. Name the `field` "
                    f"that holds it. {hint}"
                )
            ids = [f" ({record[field]!s:.80})" for field in _ID_FIELDS if field in record]
            label = f"{name} {place}{''.join(ids[:1])}"
            items.append(Item(label, distinct(ngrams_of(text)), spec.min_overlap))
    usable = [item for item in items if len(item.ngrams)]
    if not usable:
        raise CurateError(
            f"decontaminate.{name}: no item has {NGRAM_WORDS} words or more. Check its `field`."
        )
    if n_short := len(items) - len(usable):
        _log.warning(f"{name}: items of under {NGRAM_WORDS} words are not sought: {n_short:,}.")
    return usable


def _records(file: SourceFile) -> Iterator[tuple[int, Record]]:
    """A skipped item would let its copies through, so one bad row stops the build."""
    with explaining_damage(file.path):
        container = open_container(file.path, None)
        for locator, row in container.read(None):
            try:
                if row is not None:
                    yield locator.source_row, as_record(container.decode(row))
            except MALFORMED as error:
                raise BadFile(f"row {locator.source_row}: {refusal(error)}. Repair it") from error


def _problem(record: Record, field: str | None) -> str | None:
    if not field:
        with suppress(*MALFORMED, StopIteration):
            messages = Reading().of_row(record).conversation.messages
            return next(message.content for message in messages if message.role == "user")
    by_lower_case = {key.lower(): value for key, value in record.items()}
    values = [pick(record, field)] if field else map(by_lower_case.get, _PROBLEM_FIELDS)
    return next((value for value in values if isinstance(value, str)), None)
