"""What transformers counts for an exported row."""

import json
from functools import cache
from importlib.metadata import distribution


def trl_template(name):
    return distribution("trl").locate_file(f"trl/chat_templates/{name}.jinja")


@cache
def load_tokenizer(name):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(name)


def decoded(value, key=None):
    if key in ("arguments", "parameters"):
        return json.loads(value)
    if isinstance(value, dict):
        return {k: decoded(v, k) for k, v in value.items() if v is not None and v != []}
    return [decoded(item) for item in value] if isinstance(value, list) else value


def counts(row, tokenizer, template, **options):
    """`n_tokens`, and `n_trained_tokens` if the template has generation markers."""
    has_markers = "endgeneration" in template
    encoded = load_tokenizer(str(tokenizer)).apply_chat_template(
        decoded(row["messages"]),
        tools=decoded(row.get("tools")),
        chat_template=template,
        return_assistant_tokens_mask=has_markers,
        **options,
    )
    return len(encoded["input_ids"]), sum(encoded["assistant_masks"]) if has_markers else None


def assert_counts_match(rows, out, tokenizer, **options):
    template = (out / "chat_template.jinja").read_text(encoding="utf-8")
    assert rows
    assert [(row["n_tokens"], row["n_trained_tokens"]) for row in rows] == [
        counts(row, tokenizer, template, **options) for row in rows
    ]
