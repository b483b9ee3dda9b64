"""What each table and column means. It is stored in the snapshot as their comments."""

from collections.abc import Iterator

from curate.quality import WEIGHTS
from curate.runtime.database import identifier, literal

_TABLES = {
    "documents": "One row per source per input record, with its facts and outcome",
    "candidates": "The documents that the build measured, with their text as it would ship",
    "loaded": "The documents that `curate load` fetched, with their text and counts",
    "sources": "One row per source, with its budget",
    "pools": "One row per source: what it holds, what it gave, and where the budget cut it",
    "funnel": "One row per source per outcome, in the order in which they are decided",
    "outcomes": "Each outcome and what it means",
    "screenings": "One row per document per screen that it was routed to",
    "verdicts": "One row per chunk that the judge was asked about",
    "redactions": "One row per document per kind of thing that was removed from it",
    "near_duplicates": "One row per document that says nearly what a preferred one does",
    "glossary": "One row per column of each table, with its meaning",
}
_COLUMNS = {
    "source": "The source's name in the recipe",
    "source_file": "The file that holds the row",
    "source_row": "The row in that file, from 1. In JSONL it is the line",
    "doc_id": "The hash of the conversation as read. Exact duplicates share it",
    "prompt_id": "The hash of the opening user turn",
    "draw": "A seeded random number from 0 to 1",
    "dialect": "What the row was read as",
    "session_id": "An agent's id for the session",
    "n_messages": "Messages, as read",
    "n_user_turns": "User messages that are not empty",
    "n_assistant_turns": "Assistant messages",
    "n_tools": "Declared tools",
    "n_tool_calls": "Tool calls",
    "has_system_prompt": "Whether it came with a system message",
    "n_chars": "Characters of all text",
    "answer_chars": "Characters of the assistant's answers",
    "cot_lengths_chars": "Characters of each assistant message's trace, 0 for none",
    "cot_chars_total": "Characters of all traces",
    "cot_chars_mean": "Characters of the mean trace",
    "cot_chars_min": "Characters of the shortest trace",
    "cot_chars_max": "Characters of the longest trace",
    "rank": "The place in its source's order, among the rows that passed the scan's rules",
    "split": "train, validation or test",
    "split_hash": "The hash that decided the split",
    "n_copies": "How often it is in the mix",
    "system_prompt_id": "The recipe's prompt from 0; -1 none, -2 its own, -3 from the user turn",
    "vea_regex_hit": "Whether the evaluation-awareness router flagged it",
    "n_tokens": "Tokens as rendered. Null if it was not measured",
    "n_trained_tokens": "Tokens under the assistant mask. Null without generation markers",
    "lost_cot_chars": "Characters of reasoning that the template does not print",
    "outcome": "What became of the row. The table `outcomes` explains each",
    "detail": "Why, for this row",
    "messages": "The messages, with the assigned system prompt",
    "tools": "The declared tools",
    "template_error": "Why the template failed on it, if it did",
    "duplicate_of": "The trace that it repeats",
    "quality_score": "The weighted mean of the quality parts, from 0 to 1",
    **{f"quality_{part}": f"Quality of {part.replace('_', ' ')}, 0 to 1" for part in WEIGHTS},
    "error_class": "The kind of failure that the session shows",
    "error_evidence": "The text that shows it",
    "source_position": "The source's place in the recipe, from 1",
    "budget": "The scaled budget, in `budget_unit`. Null stands for `all`",
    "budget_unit": "tokens, trained tokens or rows",
    "budget_tokens": "The budget, if it is in tokens",
    "target": "The budget, and what other sources spilled to it",
    "n_rows": "Input records",
    "n_ranked": "Rows that passed the scan's rules",
    "n_selected": "Rows in the mix, without repeats",
    "selected_tokens": "Tokens in the mix, with repeats",
    "last_rank": "The highest rank that was selected",
    "median_cot_chars": "The median `cot_chars_max` of the ranked rows",
    "selected_cot_chars_max": "The longest trace in the mix",
    "stage": "The outcome's place in the order of decisions, with `selected` last",
    "meaning": "What it means",
    "share": "Of the source's rows, from 0 to 1",
    "n_left": "Rows that this stage and those before it did not drop",
    "screen": "The screen's name",
    "phrase": "The text that made the router flag it",
    "status": "cleared, screened_out, unjudged, or waiting if another screen decided first",
    "score": "The highest probability among its chunks",
    "confirmed_in": "The document in which the judge confirmed a passage that this one holds",
    "chunks_expected": "Chunks that the judge had to read",
    "chunks_scored": "Chunks that it answered for",
    "chunk_index": "The chunk's place in the document, from 0",
    "probability": "The judge's probability that the chunk holds what the screen looks for",
    "is_positive": "Whether that reaches the screen's threshold",
    "reasoning": "The judge's explanation of a positive chunk",
    "quote": "The words that the judge quoted",
    "failure": "Why the chunk has no probability",
    "kind": "What was removed",
    "n_removed": "How many times",
    "original_source": "The source of the preferred document",
    "original_file": "Its file",
    "original_row": "Its row",
    "similarity": "How alike the two are, from 0 to 1",
    "method": "How that was measured",
    "table_name": "A table or view",
    "table_meaning": "What a row of it stands for",
    "column_name": "One of its columns",
    "data_type": "That column's type",
}


def comments(table: str, columns: list[str], *, is_view: bool) -> Iterator[str]:
    """The statements that describe a table and its columns."""
    yield f"comment on {'view' if is_view else 'table'} {table} is {literal(_TABLES[table])}"
    for column in columns:
        yield f"comment on column {table}.{identifier(column)} is {literal(_meaning(column))}"


def _meaning(column: str) -> str:
    if column not in _COLUMNS and column.endswith("_score"):
        return "A screen's score for the document, or a field that the recipe adds"
    return _COLUMNS.get(column, "A field that the recipe carries, or that a step adds")
