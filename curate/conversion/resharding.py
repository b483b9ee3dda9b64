"""The whole export again, in shards of another size."""

import shutil
from collections import defaultdict

import msgspec
import numpy as np
import pyarrow as pa

from curate.conversion.job import Job, NewShard, SizedGroups
from curate.conversion.joining import join_parquet
from curate.conversion.row_group import RowGroup
from curate.errors import CurateError
from curate.output.card import render_card
from curate.output.manifest import CARD_NAME, FILE_NAME, TEMPLATE_NAMES, Manifest
from curate.runtime.keys import file_digest
from curate.runtime.threads import map_in_threads

_NOTE = "These are the rows of the build `{}`, in other shards. Other files name that build."


def reshard(job: Job) -> Manifest:
    """A build id covers the shards, so the result has its own, and a note names the first."""
    built = job.source.manifest
    if built.build_id != built.content_id():
        raise CurateError(
            f"{job.source.folder / FILE_NAME} was edited: it does not match its build id. Restore "
            "it, or build again."
        )
    with job.source.held_to_manifest(built.file_hashes(), job.progress) as signatures:
        for name in built.other_files:
            (job.folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(job.source.folder / name, job.folder / name)
        # Last, since shards that have left the work folder no longer outlast a kill.
        shards = job.write(_planned(job), join_parquet, job.work_folder("parquet", signatures))
    manifest = msgspec.structs.replace(
        built,
        shards=shards,
        notes=built.notes + [_NOTE.format(built.build_id)] * (not built.resharded_from),
        resharded_from=built.resharded_from or built.build_id,
    )
    manifest.build_id = manifest.content_id()
    card = render_card(manifest, has_tool_template=TEMPLATE_NAMES["tool_use"] in built.other_files)
    (job.folder / CARD_NAME).write_bytes(card.encode())
    manifest.other_files = built.other_files | {CARD_NAME: file_digest(job.folder / CARD_NAME)}
    manifest.write(job.folder)
    return manifest


def _planned(job: Job) -> list[NewShard]:
    groups = job.row_groups(job.source.manifest.shards)
    measured = map_in_threads(
        lambda group, _: _row_bytes(job, group),
        [group for _, group in groups],
        job.n_workers,
        job.progress,
        "Measuring",
        [group.n_bytes for _, group in groups],
    )
    splits: dict[tuple[str, str], SizedGroups] = defaultdict(list)
    for (shard, group), sizes in zip(groups, measured, strict=True):
        splits[group.path.parent.name, shard.split].append((group, sizes))
    return [new for key, sized in splits.items() for new in job.cut(sized, *key, ".parquet")]


def _row_bytes(job: Job, group: RowGroup) -> np.ndarray:
    if (sizes := job.uncut_sizes(group)) is not None:
        return sizes
    return _value_bytes(group.read().to_struct_array().combine_chunks())


def _value_bytes(values: pa.Array) -> np.ndarray:
    """Before compression. What is neither text nor nested counts as eight."""
    import pyarrow.compute as pc  # slow to import, and only small shards need it

    kind = values.type
    if pa.types.is_struct(kind):
        return sum(map(_value_bytes, values.flatten()), np.zeros(len(values), dtype=np.int64))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        owners = pc.list_parent_indices(values).to_numpy()
        return np.bincount(owners, _value_bytes(values.flatten()), len(values)).astype(np.int64)
    if kind in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary()):
        return np.asarray(pc.binary_length(values).fill_null(0), dtype=np.int64) + 4
    return np.full(len(values), 8)
