"""The workers' side of measuring: from locators to a stored part of text and counts."""

import uuid
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from curate.conversation import TEXT_SCHEMA, Conversation, text_table
from curate.rules.benchmarks import loaded_index
from curate.rules.routing import Router
from curate.rules.system_prompts import PromptPolicy
from curate.rules.text_rules import Findings, TextRules
from curate.runtime.keys import cache_key
from curate.runtime.workspace import Workspace
from curate.sources.places import Fetched, Place, in_batches
from curate.tokens.counter import Counter
from curate.tokens.omissions import check_nothing_is_dropped, lost_reasoning_chars
from curate.tokens.template import ChatTemplate, Renderer, RenderError
from curate.tokens.tokenizer_files import TokenizerFiles, read_tokenizer

_ROWS_RENDERED_AT_ONCE = 1000
_MEASURES = pa.schema(
    {
        "file_key": pa.string(),
        "source_row": pa.int64(),
        "n_bytes": pa.int64(),
        "system_prompt_id": pa.int32(),
        **dict.fromkeys(Findings._fields, pa.string()),
        "benchmark_item": pa.string(),
        "routes": pa.list_(pa.struct({"screen": pa.string(), "phrase": pa.string()})),
        "template_error": pa.string(),
        "n_tokens": pa.int64(),
        "n_trained_tokens": pa.int64(),
        "lost_cot_chars": pa.int64(),
    }
)


@dataclass(frozen=True)
class Method:
    """All that decides a candidate's text and counts, other than its record."""

    tokenizer: TokenizerFiles
    template: ChatTemplate
    prompts: PromptPolicy
    text_rules: TextRules
    benchmarks: Path | None  # an index, named after what it holds
    routers: dict[str, Router]
    counts_routed_rows: bool
    counts_stopped_rows: bool
    reference_only: bool

    @cached_property
    def key(self) -> str:
        return cache_key(self)

    def folder(self, workspace: Workspace) -> Path:
        return workspace.candidates / self.key


class MeasureTask(NamedTuple):
    method: Method
    workspace: Workspace
    places: list[Place]
    part_bytes: int


def measure(task: MeasureTask) -> list[Path]:
    """Write the task's rows as parts in the scratch folder, for `measure_all` to store."""
    parts = []
    for batch in in_batches(task.places, task.part_bytes):
        path = task.workspace.scratch / f"{uuid.uuid4().hex}.parquet"
        pq.write_table(
            _measure_batch(task.method, batch),
            path,
            compression="lz4",  # half as large again as zstd, in 60% of the time
            use_dictionary=False,
            write_statistics=False,
        )
        parts.append(path)
    return parts


def _measure_batch(method: Method, batch: list[Fetched]) -> pa.Table:
    shipped = [method.prompts.apply(row.conversation) for row in batch]
    conversations = [conversation for conversation, _ in shipped]
    texts = text_table(conversations)
    phrases = {screen: router.route(conversations) for screen, router in method.routers.items()}
    packed = list(map(Conversation.packed, conversations))
    findings = method.text_rules.search(conversations, packed)
    benchmarks = loaded_index(method.benchmarks) if method.benchmarks else None
    rows, to_count = [], []
    for at, (conversation, prompt_id) in enumerate(shipped):
        fetched, found = batch[at], findings[at]
        routes = [{"screen": s, "phrase": p[at]} for s, p in phrases.items() if p[at] is not None]
        item = benchmarks.item_in(conversation) if benchmarks else None
        row: dict[str, Any] = {
            "file_key": fetched.file_key,
            "source_row": fetched.source_row,
            "n_bytes": len(packed[at]),
            "system_prompt_id": prompt_id,
            "benchmark_item": item,
            "routes": routes,
            **found._asdict(),
        }
        rows.append(row)
        is_stopped = any(found) or item or (routes and not method.counts_routed_rows)
        if method.counts_stopped_rows or not is_stopped:
            to_count.append((row, conversation))
    for start in range(0, len(to_count), _ROWS_RENDERED_AT_ONCE):
        _add_counts(method, to_count[start : start + _ROWS_RENDERED_AT_ONCE])
    measures = pa.Table.from_pylist(rows, schema=_MEASURES)
    names = _MEASURES.names + TEXT_SCHEMA.names
    return pa.table(measures.columns + texts.columns, names=names)


def _add_counts(method: Method, rows: list[tuple[dict[str, Any], Conversation]]) -> None:
    renderer, rendered = loaded_renderer(method.template), []
    for row, conversation in rows:
        try:
            rendering = renderer.render(conversation)
            check_nothing_is_dropped(renderer, conversation)
        except RenderError as error:
            row["template_error"] = str(error)[:300]
            continue
        row["lost_cot_chars"] = lost_reasoning_chars(conversation, rendering.text)
        rendered.append((row, rendering))
    # In a loop of its own, the tokenizer's tables stay in the processor's cache.
    counter = loaded_counter(method.tokenizer, method.reference_only)
    marks_generation = method.template.marks_generation
    for row, rendering in rendered:
        row["n_tokens"], n_trained_tokens = counter.count(rendering)
        row["n_trained_tokens"] = n_trained_tokens if marks_generation else None


loaded_renderer = lru_cache(maxsize=1)(Renderer)


@lru_cache(maxsize=1)
def loaded_counter(files: TokenizerFiles, reference_only: bool) -> Counter:
    return Counter(read_tokenizer(files), reference_only=reference_only)


def load_counter(files: TokenizerFiles) -> None:
    """For a worker that has time now."""
    loaded_counter(files, False)
