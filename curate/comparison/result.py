"""What `curate diff` found."""

from typing import Any, Literal

from msgspec import Struct


class SettingChange(Struct):
    key: str  # its path in the manifest, such as sources.math.order_by
    a: Any
    b: Any


class FileChange(Struct):
    source: str
    name: str
    change: Literal["added", "removed", "changed", "rewritten"]
    n_rows_a: int | None
    n_rows_b: int | None


class DocumentChanges(Struct):
    source: str
    change: Literal["out", "in", "source", "split", "text", "tokens", "columns", "copies"]
    reason: str
    n_documents: int
    n_tokens_a: int  # with repeats
    n_tokens_b: int


class Figures(Struct):
    """The first three count repeats. Reasoning is the characters of all of a document's traces."""

    n_documents: int
    n_tokens: int
    n_trained_tokens: int | None
    reasoning_mean: int
    reasoning_median: int
    reasoning_max: int


class SourceFigures(Struct):
    name: str  # `default` for the whole mix
    a: Figures | None
    b: Figures | None


class Side(Struct):
    folder: str
    build_id: str


class Comparison(Struct):
    a: Side
    b: Side
    settings: list[SettingChange]
    files: list[FileChange]
    documents: list[DocumentChanges]
    sources: list[SourceFigures]
    notes: list[str]
