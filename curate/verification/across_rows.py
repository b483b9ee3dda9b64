"""The checks that are queries over what the workers left of every row."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from curate.output.manifest import LEDGER_NAME, Manifest, ScreenReport
from curate.output.reading import Export
from curate.runtime.database import Database, identifier, literal_glob, literal_globs
from curate.verification.result import Failure

_ROWS_PER_FETCH = 10_000


def load_rows(database: Database, manifest: Manifest, paths: list[Path]) -> None:
    sources = manifest.sources
    database.run(
        "sources",
        names=[source.name for source in sources],
        budgets=[source.target for source in sources],
        units=[source.budget_unit for source in sources],
        max_copies=[source.max_copies for source in sources],
        caps=[],
        spills=[],
        whole_pools=[],
    )
    database.run("verify_rows", {"paths": literal_globs(paths)})


def structure_failures(
    database: Database, manifest: Manifest, paths: list[Path], require_reasoning: bool
) -> Iterator[Failure]:
    # Shards stand in for a source's files.
    shards = [shard.path for shard in manifest.shards]
    files = pa.table(dict.fromkeys(["source", "source_file", "file_key"], shards))
    database.connection.register("files", files)
    database.run(
        "facts",
        {"table": "shipped_facts"},
        paths=list(map(literal_glob, paths)),
        require_reasoning=require_reasoning,
    )
    return failures_of(database, "verify_structure")


def split_failures(database: Database, manifest: Manifest) -> Iterator[Failure]:
    shares = manifest.splits or {}
    test, validation = shares.get("test", 0), shares.get("validation", 0)
    return failures_of(database, "verify_splits", test_share=test, validation_share=validation)


def outcome_failures(database: Database, export: Export) -> Iterator[Failure]:
    database.connection.read_parquet(
        literal_glob(export.folder / LEDGER_NAME), hive_partitioning=False
    ).create_view("facts")
    outcomes = dict(database.run("verify_outcome_counts").fetchall())
    files = {
        (row.pop("source"), row.pop("source_file")): row for row in database.rows("file_totals")
    }
    for source in export.manifest.sources:
        found = outcomes.pop(source.name, {})
        for outcome in sorted({*found, *source.outcomes}):
            n_found, n_claimed = found.get(outcome, 0), source.outcomes.get(outcome, 0)
            if n_found != n_claimed:
                cause = f"{n_found:,} rows are {outcome}, but the manifest says {n_claimed:,}"
                yield Failure("outcomes", f"{source.name}: {cause}", LEDGER_NAME)
        for file in source.files:
            if files.get((source.name, file.name), {}).get("rows_digest") != file.rows_digest:
                cause = f"{source.name}: the rows of {file.name} do not give its rows_digest"
                yield Failure("outcomes", cause, LEDGER_NAME)
    for name in sorted(outcomes, key=str):
        yield Failure("outcomes", f"has rows of {name}, which is no source", LEDGER_NAME)
    yield from failures_of(database, "verify_outcomes", ledger=LEDGER_NAME)


def screen_failures(database: Database, export: Export, screen: ScreenReport) -> Iterator[Failure]:
    database.run("verify_verdict_tables")
    for table, kind in {"verdicts": "judge", "exclusions": "excluded"}.items():
        columns = ("llm", "score", "chunks_expected", "chunks_scored", "chunks_unjudged")
        code = {name: identifier(f"{screen.name}_{name}") for name in columns} | {"table": table}
        if paths := export.paths(f"{screen.name}_{kind}"):
            database.run("verify_verdicts", code, paths=list(map(literal_glob, paths)))
    yield from failures_of(
        database,
        "verify_coverage",
        screen=screen.name,
        threshold=screen.threshold,
        trusts_column=screen.name == "vea" and not screen.fields,
    )


def failures_of(database: Database, query: str, /, **parameters: object) -> Iterator[Failure]:
    """The query's columns are the fields of Failure."""
    result = database.run(query, **parameters)
    while rows := result.fetchmany(_ROWS_PER_FETCH):
        yield from (Failure(*row) for row in rows)
