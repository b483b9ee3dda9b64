"""What an export cannot show, in words."""

from collections.abc import Iterator

from curate.output.manifest import LEDGER_NAME, Manifest


def beyond_reach(manifest: Manifest) -> Iterator[str]:
    yield (
        "What needs the inputs: `where`, the order of rows, steps, caps, strata, redaction and the "
        "values of added columns."
    )
    yield (
        "That this is the build you expect: compare its id with one from a place you trust. The "
        "id does not cover the card's words."
    )
    if manifest.dedup:
        yield "Near-duplicates."
    if manifest.benchmarks:
        yield "Contamination: the benchmarks are not in the export."
    if manifest.splits:
        yield "That split_hash is the hash of the split's key."
    if any(source.strata_keys for source in manifest.sources) or manifest.splits:
        yield "Which row crossed a budget, with strata or splits. The largest possible is used."
    if manifest.queries:
        yield f"The rows of {', '.join(manifest.queries)}, beyond their hashes and number."
    if manifest.screens:
        yield "The screens' figures in the manifest."
    if manifest.screens and manifest.judge:
        yield (
            "That the judge's scores are right, that its chunks covered the text, and passages "
            "that other documents share."
        )
    for screen in manifest.screens:
        if not screen.fields:
            instead = "vea_regex_hit is trusted" if screen.name == "vea" else "none is known to be"
            yield f"Which documents {screen.name} routes: the manifest has no router, so {instead}."
    if LEDGER_NAME not in manifest.other_files:
        yield f"The outcomes of rows that were left out: this export has no {LEDGER_NAME}."
