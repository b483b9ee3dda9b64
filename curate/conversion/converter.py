"""One config of an export in a trainer's format."""

import csv
import shutil
from collections import Counter, defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow.parquet as pq

from curate import __version__
from curate.conversion.job import Job, RowGroup, SizedGroups, join_lines, join_parquet
from curate.conversion.parts import Lines, Part
from curate.conversion.receipt import SKIPPED_NAME, Receipt
from curate.conversion.settings import row_constants, settings_files
from curate.errors import CurateError
from curate.output.manifest import TEMPLATE_NAMES, Shard
from curate.output.reading import Export
from curate.runtime.keys import file_digest

if TYPE_CHECKING:
    from curate.conversion.token_parts import TokenIds


def convert(
    job: Job, format: str, config: str, tokenizer: str | Path | None, *, skip_unfit: bool
) -> Receipt:
    manifest, shards = job.source.manifest, job.source.shards(config)
    templates = [name for name in TEMPLATE_NAMES.values() if name in manifest.other_files]
    job.check_intact([*templates, *(shard.path for shard in shards)])
    writer: Lines | TokenIds = Lines(format, row_constants(format, manifest))
    suffix, join = ".jsonl", join_lines
    if format == "tokens":
        writer, suffix, join = _token_ids(job.source, config, tokenizer), ".parquet", join_parquet

    scratch = job.folder / "parts"
    scratch.mkdir()
    groups = job.row_groups(shards)
    tasks = [(writer, group, scratch / str(at)) for at, (_, group) in enumerate(groups)]
    splits: dict[str, SizedGroups] = defaultdict(list)
    remarks, n_skipped = Counter[str](), 0
    with (
        job.progress("Converting", sum(g.n_bytes for _, g in groups), "bytes") as advance,
        (job.folder / SKIPPED_NAME).open("w", encoding="utf-8", newline="") as file,
    ):
        skipped = csv.writer(file, lineterminator="\n")
        skipped.writerow(["shard", "row", "doc_id", "cause"])
        parts = job.workers.map(_write_part, tasks)
        for (shard, group), (*_, path), part in zip(groups, tasks, parts, strict=True):
            first = _first_row(group) if part.unfit else 0
            for at, doc_id, cause in part.unfit:
                if not skip_unfit:
                    raise CurateError(
                        f"{group.path}, row {first + at} ({doc_id}) does not fit --format "
                        f"{format}: it {cause}. Choose another format, or leave such rows out "
                        "with --skip-unfit."
                    )
                skipped.writerow([shard.path, first + at, doc_id, cause])
            n_skipped += len(part.unfit)
            remarks += part.remarks
            if len(part.sizes):
                splits[shard.split].append((RowGroup(path, 0), part.sizes))
            advance(group.n_bytes)
    if not splits:
        raise CurateError(
            f'No row of the config "{config}" fits --format {format}. Choose another format.'
        )
    planned = [new for s, sized in splits.items() for new in job.cut(sized, s, s, suffix)]
    written = job.write(planned, join)
    shutil.rmtree(scratch)

    texts = settings_files(job.source, format, config, written)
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


def _token_ids(source: Export, config: str, tokenizer: str | Path | None) -> "TokenIds":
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
    is_counted = config in ("default", *(each.name for each in manifest.sources))
    return TokenIds(files, source.template(files), is_counted)


def _write_part(task: "tuple[Lines | TokenIds, RowGroup, Path]") -> Part:
    writer, group, path = task
    return writer.write(group, path)


def _first_row(group: RowGroup) -> int:
    metadata = pq.read_metadata(group.path)
    return 1 + sum(int(metadata.row_group(n).num_rows) for n in range(group.number))


def _rows_by_split(shards: list[Shard]) -> dict[str, int]:
    rows = Counter[str]()
    for shard in shards:
        rows[shard.split] += shard.n_rows
    return dict(rows)
