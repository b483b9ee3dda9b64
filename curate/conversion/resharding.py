"""The whole export again, in shards of another size."""

import shutil
from collections import defaultdict

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curate.conversion.job import Job, RowGroup, SizedGroups, join_parquet
from curate.errors import CurateError
from curate.output.card import render_card
from curate.output.manifest import CARD_NAME, FILE_NAME, TEMPLATE_NAMES, Manifest
from curate.runtime.keys import file_digest

_NOTE = "These are the rows of the build `{}`, in other shards. Other files name that build."


def reshard(job: Job) -> Manifest:
    """A build id covers the shards, so the result has its own, and a note names the first."""
    built = job.source.manifest
    if built.build_id != built.content_id():
        raise CurateError(
            f"{job.source.folder / FILE_NAME} was edited: it does not match its build id. Restore "
            "it, or build again."
        )
    job.check_intact(list(built.file_hashes()))
    groups = job.row_groups(built.shards)
    splits: dict[tuple[str, str], SizedGroups] = defaultdict(list)
    with job.progress("Measuring", sum(g.n_bytes for _, g in groups), "bytes") as advance:
        measured = job.workers.map(_row_bytes, (group for _, group in groups))
        for (shard, group), sizes in zip(groups, measured, strict=True):
            splits[group.path.parent.name, shard.split].append((group, sizes))
            advance(group.n_bytes)
    planned = [new for key, sized in splits.items() for new in job.cut(sized, *key, ".parquet")]
    manifest = msgspec.structs.replace(
        built,
        shards=job.write(planned, join_parquet),
        notes=built.notes + [_NOTE.format(built.build_id)] * (not built.resharded_from),
        resharded_from=built.resharded_from or built.build_id,
    )
    manifest.build_id = manifest.content_id()
    for name in built.other_files:
        (job.folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(job.source.folder / name, job.folder / name)
    card = render_card(manifest, has_tool_template=TEMPLATE_NAMES["tool_use"] in built.other_files)
    (job.folder / CARD_NAME).write_bytes(card.encode())
    manifest.other_files = built.other_files | {CARD_NAME: file_digest(job.folder / CARD_NAME)}
    manifest.write(job.folder)
    return manifest


def _row_bytes(group: RowGroup) -> np.ndarray:
    return _value_bytes(group.read().to_struct_array().combine_chunks())


def _value_bytes(values: pa.Array) -> np.ndarray:
    """Before compression. What is neither text nor nested counts as eight."""
    kind = values.type
    if pa.types.is_struct(kind):
        return sum(map(_value_bytes, values.flatten()), np.zeros(len(values), dtype=np.int64))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        owners = pc.list_parent_indices(values).to_numpy()
        return np.bincount(owners, _value_bytes(values.flatten()), len(values)).astype(np.int64)
    if kind in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary()):
        return np.asarray(pc.binary_length(values).fill_null(0), dtype=np.int64) + 4
    return np.full(len(values), 8)
