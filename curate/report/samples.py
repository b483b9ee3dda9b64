"""Conversations to show. They are read from a shard, so none can be a row that was dropped."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq

from curate.conversation import TEXT_SCHEMA, Conversation, conversations_in
from curate.output.manifest import Manifest

_FEWEST, _MOST = 4, 10


@dataclass(frozen=True)
class Sample:
    doc_id: str
    source: str
    n_tokens: int
    conversation: Conversation


def samples_of(manifest: Manifest, folder: Path) -> list[Sample]:
    """Sources take turns among the opening rows of the shuffle. Held-out splits stay unseen."""
    paths = [s.path for s in manifest.shards if (s.config, s.split) == ("default", "train")]
    if not paths:
        return []
    with pq.ParquetFile(folder / paths[0]) as shard:
        rows = shard.read_row_group(0, ["doc_id", "source", "n_tokens", *TEXT_SCHEMA.names])
    seen: Counter[str] = Counter()
    turns: dict[str, tuple[int, int]] = {}  # by document, as a mix may repeat one
    for at, row in enumerate(rows.select(["doc_id", "source"]).to_pylist()):
        turns.setdefault(row["doc_id"], (seen[row["source"]], at))
        seen[row["source"]] += 1
    chosen = rows.take([at for _, at in sorted(turns.values())[: max(_FEWEST, len(seen))][:_MOST]])
    facts = chosen.drop_columns(TEXT_SCHEMA.names).to_pylist()
    samples = [
        Sample(**row, conversation=conversation)
        for row, conversation in zip(facts, conversations_in(chosen), strict=True)
    ]
    order = [source.name for source in manifest.sources]
    return sorted(samples, key=lambda sample: order.index(sample.source))
