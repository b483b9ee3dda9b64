"""How the settings and input files of two manifests differ."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from curate.comparison.result import FileChange, SettingChange
from curate.output.manifest import InputFile, Manifest

# Every other field is a setting, so that a new one is compared without a word here.
_MIX_RESULTS = {"build_id", "notes", "shards", "other_files", "sources", "screens"}
_SCREEN_RESULTS = {"name", "calibration", "sources"}
_SOURCE_RESULTS = {
    *("name", "files", "n_rows", "outcomes", "system_prompts", "strata"),
    *("n_tokens", "n_trained_tokens", "estimated_tokens_left", "n_repeats", "n_repeated_tokens"),
    *("cot_chars", "cot_chars_max", "lost_cot_chars", "n_losing_reasoning"),
    *("spilled_in", "spilled_out", "budget_tokens", "other_budget", "budget_unit"),
}


def setting_changes(a: Manifest, b: Manifest) -> Iterator[SettingChange]:
    has_routers = all(screen.fields for screen in (*a.screens, *b.screens))
    of_a, of_b = _settings(a, has_routers), _settings(b, has_routers)
    for key in ("sources", "screens"):
        # Their order matters, and one that came or went needs no line for each of its keys.
        if list(of_a[key]) != list(of_b[key]):
            yield SettingChange(key, list(of_a[key]), list(of_b[key]))
        for name in of_a[key].keys() ^ of_b[key].keys():
            of_a[key].pop(name, None)
            of_b[key].pop(name, None)
    yield from _differences(of_a, of_b, ())


def file_changes(a: Manifest, b: Manifest) -> Iterator[FileChange]:
    of_a, of_b, rewritten = _files(a), _files(b), set(rewritten_files(a, b))
    for key in sorted(of_a.keys() | of_b.keys()):
        old, new = of_a.get(key), of_b.get(key)
        n_rows = [file.n_rows if file else None for file in (old, new)]
        if not (old and new):
            yield FileChange(*key, "removed" if old else "added", *n_rows)
        elif old != new:
            yield FileChange(*key, "rewritten" if key in rewritten else "changed", *n_rows)


def rewritten_files(a: Manifest, b: Manifest) -> list[tuple[str, str]]:
    """Those of one size in both builds, whose rows the recipes may have made differ."""
    of_b, readings = _files(b), [_readings(manifest) for manifest in (a, b)]
    return [
        (source, name)
        for (source, name), old in _files(a).items()
        if (new := of_b.get((source, name))) and old.n_bytes == new.n_bytes
        if readings[0][source] != readings[1][source] or readings[0][source] is None
    ]


def _readings(manifest: Manifest) -> dict[str, object]:
    """What decides each source's conversations, or None if the manifest does not hold all of it."""
    return {
        s.name: None
        if s.steps or manifest.steps or s.redact or s.tools
        else (s.columns, s.tool_tags)
        for s in manifest.sources
    }


def _files(manifest: Manifest) -> dict[tuple[str, str], InputFile]:
    return {(source.name, file.name): file for source in manifest.sources for file in source.files}


def _settings(manifest: Manifest, has_routers: bool) -> dict[str, Any]:
    sources = {}
    for source in manifest.sources:
        amount = source.budget_tokens or source.other_budget
        budget = f"{amount:,} {source.budget_unit}" if amount else "all"
        sources[source.name] = {"budget": budget} | _fields(source, _SOURCE_RESULTS)
    skipped = _SCREEN_RESULTS if has_routers else {*_SCREEN_RESULTS, "fields", "router"}
    screens = {screen.name: _fields(screen, skipped) for screen in manifest.screens}
    return _fields(manifest, _MIX_RESULTS) | {"screens": screens, "sources": sources}


def _fields(report: Struct, skipped: set[str]) -> dict[str, Any]:
    fields = msgspec.structs.asdict(report)
    return {key: msgspec.to_builtins(fields[key]) for key in fields if key not in skipped}


def _differences(a: Any, b: Any, path: tuple[str, ...]) -> Iterator[SettingChange]:
    if isinstance(a, dict) and isinstance(b, dict):
        for key in a | b:
            yield from _differences(a.get(key), b.get(key), (*path, key))
    elif a != b:
        yield SettingChange(".".join(path), a, b)
