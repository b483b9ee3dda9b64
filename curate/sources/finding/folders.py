"""The files under a folder, knowing the folders in which only some are data."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path

from curate.output_names import (
    SCENARIO_FILES,
    TRACE_DUPLICATES,
    TRACE_FILES,
    TRACE_ROWS,
    has_receipt,
)

# An agent's home also holds keys, memories and settings. Only these places are looked at.
_HERMES_LOGS = ("state.db", "*.jsonl", "sessions/*.jsonl", "sessions/session_*.json")
_CLAUDE_CODE_LOGS = ("projects/**/*.jsonl",)
_CODEX_LOGS = ("sessions/**/*.jsonl*", "archived_sessions/**/*.jsonl*")
_LOGS_BY_HOME = {
    ".claude": _CLAUDE_CODE_LOGS,
    ".codex": _CODEX_LOGS,
    ".pi": ("agent/sessions/**/*.jsonl",),
    ".openclaw": ("agents/*/sessions/*.jsonl",),
}
_BOOKKEEPING = ("dataset_info.json", "dataset_infos.json", "dataset_dict.json", "sessions.json")
_log = logging.getLogger(__name__)


def files_under(folder: str) -> Iterator[str]:
    """Hidden files and folders are left out, and so are earlier exports."""
    yield from _walk(folder, set())


def is_bookkeeping(path: str) -> bool:
    """Files that `datasets`, Hermes and curate keep beside their data."""
    folder, name = os.path.split(path)
    if name == "state.json" or (name.startswith("cache-") and name.endswith(".arrow")):
        return Path(folder, "dataset_info.json").exists()
    return name in (*_BOOKKEEPING, "curate.json") or name.startswith("request_dump_")


def is_export(folder: str | Path) -> bool:
    return all(Path(folder, name).is_file() for name in ("manifest.json", "chat_template.jinja"))


def is_output(folder: str | Path) -> bool:
    """An export, or the same rows in a trainer's format."""
    return is_export(folder) or has_receipt(Path(folder))


def is_of_traces(path: str) -> bool:
    """Whether `curate traces` wrote this file. Its folder may hold the user's own files too."""
    folder, name = os.path.split(path)
    beside = (Path(folder, each).is_file() for each in (*TRACE_ROWS, TRACE_DUPLICATES))
    return name in (*TRACE_FILES, *SCENARIO_FILES) and all(beside)


def _walk(folder: str, seen: set[str]) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in seen:  # a link that leads back
        return
    seen.add(real)
    with os.scandir(folder) as listing:
        entries = {entry.name: entry for entry in listing if not entry.name.startswith(".")}
    if patterns := _log_places(Path(real).name, set(entries)):
        _log.info(f"{Path(folder).name} is an agent's home, so only its logs are read.")
        yield from (str(path) for pattern in patterns for path in Path(folder).glob(pattern))
        return
    for entry in entries.values():
        if entry.is_file():
            yield entry.path
        elif entry.is_dir() and entry.name != "curate-cache" and not is_output(entry.path):
            yield from _walk(entry.path, seen)


def _log_places(name: str, entries: set[str]) -> tuple[str, ...] | None:
    has_own_files = not entries.isdisjoint({"SOUL.md", "auth.json", "memories"})
    if "opencode.db" in entries and (has_own_files or name == "opencode"):
        return ("opencode.db",)
    if {"sessions", "config.toml"} <= entries and (has_own_files or "history.jsonl" in entries):
        return _CODEX_LOGS
    if name in _LOGS_BY_HOME:
        return _LOGS_BY_HOME[name]
    has_logs = not entries.isdisjoint({"state.db", "sessions"})
    if name == ".hermes" or (has_logs and has_own_files) or {"state.db", "config.yaml"} <= entries:
        return (*_HERMES_LOGS, *(f"profiles/*/{place}" for place in _HERMES_LOGS))
    return None
