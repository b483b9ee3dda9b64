"""One config of an export in a trainer's format."""

import csv
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from curate import __version__
from curate.conversion.job import Job, SizedGroups
from curate.conversion.joining import join_lines, join_parquet
from curate.conversion.parts import Lines, Writer, make_part
from curate.conversion.receipt import SKIPPED_NAME, Receipt
from curate.conversion.row_group import RowGroup
from curate.conversion.settings import row_constants, settings_files
from curate.errors import CurateError
from curate.output.manifest import Shard
from curate.output.reading import Export
from curate.runtime.keys import file_digest
from curate.runtime.workers import Workers


class _Converted(NamedTuple):
    splits: dict[str, SizedGroups]  # the parts
    remarks: Counter[str]
    n_skipped: int


def convert(
    job: Job, format: str, config: str, tokenizer: str | Path | None, *, skip_unfit: bool
) -> Receipt:
    source, manifest, shards = job.source, job.source.manifest, job.source.shards(config)
    names = [*source.template_names.values(), *(shard.path for shard in shards)]
    with source.held_to_manifest(names, job.progress) as signatures:
        writer: Writer = Lines(format, row_constants(format, manifest))
        suffix, join = ".jsonl", join_lines
        if format == "tokens":
            writer, suffix, join = _token_ids(source, config, tokenizer), ".parquet", join_parquet
        work = job.work_folder(format, config, signatures)
        splits, remarks, n_skipped = _write_parts(job, format, shards, writer, work, skip_unfit)
        if not splits:
            raise CurateError(
                f'No row of the config "{config}" fits --format {format}. Choose another format.'
            )
        planned = [new for s, sized in splits.items() for new in job.cut(sized, s, s, suffix)]
        written = job.write(planned, join, work)
        texts = settings_files(source, format, config, written)

    for name, text in texts.items():
        (job.folder / name).write_bytes(text.encode())
    notes = [f"{count:,} of the rows {remark}" for remark, count in sorted(remarks.items())]
    others = list(texts)
    if n_skipped:
        notes.append(f"{n_skipped:,} of the rows do not fit. {SKIPPED_NAME} lists them.")
        others.append(SKIPPED_NAME)
    else:
        (job.folder / SKIPPED_NAME).unlink()
    receipt = Receipt(
        generator="curate",
        curate_version=__version__,
        build_id=manifest.build_id,
        format=format,
        config=config,
        rows=_rows_by_split(written),
        n_skipped=n_skipped,
        notes=notes,
        files={shard.path: shard.sha256 for shard in written}
        | {name: file_digest(job.folder / name) for name in others},
    )
    receipt.write(job.folder)
    return receipt


def _write_parts(
    job: Job, format: str, shards: list[Shard], writer: Writer, folder: Path, skip_unfit: bool
) -> _Converted:
    groups = job.row_groups(shards)
    tasks = [(writer, group, folder / str(at)) for at, (_, group) in enumerate(groups)]
    splits: dict[str, SizedGroups] = defaultdict(list)
    remarks, n_skipped = Counter[str](), 0
    with (
        Workers(job.n_workers) as workers,
        job.progress("Converting", sum(g.n_bytes for _, g in groups), "bytes") as advance,
        (job.folder / SKIPPED_NAME).open("w", encoding="utf-8", newline="") as file,
    ):
        skipped = csv.writer(file, lineterminator="\n")
        skipped.writerow(["shard", "row", "doc_id", "cause"])
        parts = workers.map(make_part, tasks)
        for (shard, group), (*_, path), part in zip(groups, tasks, parts, strict=True):
            for at, doc_id, cause in part.unfit:
                if not skip_unfit:
                    raise CurateError(
                        f"{group.path}, row {group.first_row + at} ({doc_id}) does not fit "
                        f"--format {format}: it {cause}. Choose another format, or leave such rows "
                        "out with --skip-unfit."
                    )
                skipped.writerow([shard.path, group.first_row + at, doc_id, cause])
            n_skipped += len(part.unfit)
            remarks.update(part.remarks)
            if part.sizes:
                new = RowGroup(path, 0, 1, len(part.sizes), sum(part.sizes))
                uncut = job.uncut_sizes(new) if format == "tokens" else None
                splits[shard.split].append((new, np.array(part.sizes) if uncut is None else uncut))
            advance(group.n_bytes)
    return _Converted(splits, remarks, n_skipped)


def _token_ids(source: Export, config: str, tokenizer: str | Path | None) -> Writer:
    # Here, since the other formats would wait for the tokenizers' libraries.
    from curate.conversion.token_parts import TokenIds

    manifest = source.manifest
    if not manifest.n_trained_tokens:
        raise CurateError(
            f'{source.folder} was built with the template "{manifest.chat_template.name}", which '
            "has no {% generation %} markers, so there is no loss mask. Build with one that has "
            "them, such as `--chat-template think`, or choose another format."
        )
    files = source.tokenizer(tokenizer)
    return TokenIds(files, source.template(files), is_counted=config in manifest.mix_configs)


def _rows_by_split(shards: list[Shard]) -> dict[str, int]:
    rows = Counter[str]()
    for shard in shards:
        rows[shard.split] += shard.n_rows
    return dict(rows)
