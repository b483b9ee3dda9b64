"""The small files that tell each trainer how to read a converted folder.

Their paths are relative to that folder, so that it can be moved or published.
"""

import io
import json
from typing import Any

from ruamel.yaml import YAML

from curate.conversion.objects import Entry
from curate.output.manifest import CARD_NAME, TEMPLATE_NAMES, Manifest, Shard
from curate.output.markdown import as_code
from curate.output.reading import Export
from curate.runtime.keys import digest

_TEMPLATE = TEMPLATE_NAMES["default"]
_LENIENCE = (
    "{# Axolotl finds a turn by rendering a stand-in without calls, which must not raise. #}\n"
    "{% macro raise_exception(message) %}{% endmacro %}\n"
)
_MESSAGE_KEYS = ("role", "content", "reasoning_content", "tool_calls", "tool_call_id", "name")
_TURN_KEYS = ("from", "value", "name", "tool_call_id", "content", "reasoning_content")


def _texts(*names: str) -> list[Entry]:
    return [{"name": name, "dtype": "string"} for name in names]


# Left to itself, `datasets` infers a schema from the first 10 MB, and fails on a later key.
_FEATURES: dict[str, list[Entry]] = {
    "trl": [{"name": "messages", "list": "json"}],
    "sharegpt": [{"name": "conversations", "list": _texts(*_TURN_KEYS)}],
}


def row_constants(format: str, manifest: Manifest) -> Entry:
    options = manifest.chat_template.options
    return {"chat_template_kwargs": options} if options and format == "trl" else {}


def settings_files(source: Export, format: str, config: str, shards: list[Shard]) -> dict[str, str]:
    manifest = source.manifest
    paths: dict[str, list[str]] = {}
    for shard in shards:
        paths.setdefault(shard.split, []).append(shard.path)
    files = {CARD_NAME: _card(manifest, format, config, shards)}
    if format in ("trl", "axolotl", "tokens"):
        files[_TEMPLATE] = _LENIENCE * (format == "axolotl") + _one_template(source)
    if format in ("trl", "tokens"):
        files["trl.yaml"] = _yaml(_trl(manifest, format, paths))
    if format in ("axolotl", "tokens"):
        files["axolotl.yaml"] = _yaml(_axolotl(manifest, format, paths))
        if options := manifest.chat_template.options:
            # As JSON, since Axolotl reads YAML 1.1, where a bare `off` is false.
            text = json.dumps(options, ensure_ascii=False)
            files["axolotl.yaml"] += f"chat_template_kwargs: {text}\n"
    if format == "llama-factory":
        columns = {"messages": "conversations", "system": "system", "tools": "tools"}
        info = {s: {"file_name": s, "formatting": "sharegpt", "columns": columns} for s in paths}
        files["dataset_info.json"] = json.dumps(info, indent=2) + "\n"
        files["llama-factory.yaml"] = _yaml(_llama_factory(manifest, paths))
    return files


def _card(manifest: Manifest, format: str, config: str, shards: list[Shard]) -> str:
    splits = dict.fromkeys(shard.split for shard in shards)
    entry = {
        "config_name": "default",
        # `datasets` keys its cache by this entry, and would load earlier files in place of these.
        "description": f"Files {digest(shards)[:16]}",
        "data_files": [{"split": split, "path": f"{split}/{split}-*"} for split in splits],
    }
    header: Entry = {"configs": [entry]}
    if format in _FEATURES:
        constants = [{"name": name, "dtype": "json"} for name in row_constants(format, manifest)]
        features = [*_texts("doc_id", "source"), *_FEATURES[format], *_texts("tools"), *constants]
        header["dataset_info"] = {"features": features}
    return (
        f"---\n{_yaml(header)}---\n\nThe config {as_code(config)} of {as_code(manifest.name)}, "
        f"build {as_code(manifest.build_id)}, as `curate export --format {format}` writes it.\n"
    )


def _one_template(source: Export) -> str:
    """Trainers take one file, where a tokenizer may have a second for rows with tools."""
    plain, *others = source.template_texts().values()
    if not others:
        return plain
    # Jinja drops the newline at the end of a file, and the one after a tag.
    with_tools, plain = others[0].removesuffix("\n"), plain.removesuffix("\n")
    return "{% if tools %}\n" + with_tools + "{% else %}\n" + plain + "{% endif %}"


def _trl(manifest: Manifest, format: str, paths: dict[str, list[str]]) -> Entry:
    """Without `dataset_name`, since `datasets` cannot load a folder by the name of a dot."""
    settings: Entry = {
        "chat_template_path": _TEMPLATE,
        "max_length": manifest.rules["max_tokens"],
    }
    if "validation" in paths:
        settings["dataset_test_split"] = "validation"
    if format == "trl" and manifest.n_trained_tokens:
        settings["assistant_only_loss"] = True
    return settings


def _axolotl(manifest: Manifest, format: str, paths: dict[str, list[str]]) -> Entry:
    template = {"chat_template": "jinja", "chat_template_jinja": _TEMPLATE}

    def dataset(split: str) -> Entry:
        place = {"path": ".", "data_files": paths[split], "split": "train"}
        if format == "tokens":
            return place | {"ds_type": "parquet", "type": None}
        return place | {
            "ds_type": "json",
            "type": "chat_template",
            **template,  # a dataset does not inherit it, and would take the tokenizer's
            # Axolotl drops any other key, unless its own reading of the template finds it.
            "message_property_mappings": {key: key for key in _MESSAGE_KEYS}
            | {"thinking": "reasoning_content"},
        }

    settings: Entry = {"sequence_len": manifest.rules["max_tokens"], **template}
    for key, split in (("datasets", "train"), ("test_datasets", "validation")):
        if split in paths:
            settings[key] = [dataset(split)]
    return settings


def _llama_factory(manifest: Manifest, paths: dict[str, list[str]]) -> Entry:
    splits = {"dataset": "train", "eval_dataset": "validation"}
    return {
        "dataset_dir": ".",
        **{key: split for key, split in splits.items() if split in paths},
        "cutoff_len": manifest.rules["max_tokens"],
        "preserve_thinking": True,
    }


def _yaml(value: Any) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.dump(value, text)
    return text.getvalue()
