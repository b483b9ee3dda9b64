"""What `curate verify` prints."""

import sys

import msgspec

from curate.cli.terminal import printable
from curate.verification.result import CHECKS, MAX_LISTED_PER_CHECK, Failure, Verification


def print_verification(result: Verification, layout: str) -> None:
    if layout == "json":
        sys.stdout.buffer.write(msgspec.json.encode(result) + b"\n")
        return
    unlisted = [
        f"{check}: and {count - MAX_LISTED_PER_CHECK:,} more"
        for check, count in result.n_failures.items()
        if count > MAX_LISTED_PER_CHECK
    ]
    checks = [
        f"{check:<9} {f'{count:,} FAILED' if count else 'ok':<10} {CHECKS[check]}"
        for check, count in result.n_failures.items()
    ]
    sections = [
        [*map(_line, result.failures), *unlisted],
        checks,
        ["Not checked:", *(f"- {text}" for text in result.not_checked)],
        [*result.notes, _conclusion(result)],
    ]
    for lines in filter(None, sections):
        print("", *(printable(line).replace("\n", "\\n") for line in lines), sep="\n")


def _line(failure: Failure) -> str:
    place = [failure.file, failure.row and f"row {failure.row}", failure.doc_id]
    named = ", ".join(map(str, filter(None, place))) or "the export"
    return f"{failure.check}: {named}: {failure.cause}"


def _conclusion(result: Verification) -> str:
    export = f"{result.folder} (build {result.build_id})"
    if result.passed:
        counted = f"{result.n_documents_counted:,} documents and {result.n_tokens_counted:,} tokens"
        return f"Verified: {export}, with {counted} counted again."
    return (
        f"FAILED: {export} is not what its manifest says. Failures: "
        f"{sum(result.n_failures.values()):,}. Copy or build it again."
    )
