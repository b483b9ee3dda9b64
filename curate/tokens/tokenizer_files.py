"""A tokenizer's files, from a folder or the Hub, put together as transformers does it."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from curate.errors import CurateError
from curate.runtime import hub
from curate.runtime.keys import digest, file_digest
from curate.tokens.tokenizer_classes import Json, TokenizerClass, tokenizer_class

_VOCABULARY_FILES = (
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "config.json",
)
_TEMPLATE_FILES = {
    "default": "chat_template.jinja",
    "tool_use": "additional_chat_templates/tool_use.jinja",
}
_TOKEN_FLAGS = ("single_word", "lstrip", "rstrip", "normalized", "special")
_decode_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


@dataclass(frozen=True)
class TokenizerFiles:
    name: str
    revision: str | None
    folder: Path
    sha256: str


@dataclass(frozen=True)
class TokenizerDefinition:
    json: bytes  # a tokenizer.json that needs no other file
    named_tokens: dict[str, str]  # bos_token and the like, which templates read
    special_tokens: list[str]
    templates: dict[str, str]
    # Some tokenizers leave spaces out of a token's offsets, which moves the assistant mask.
    trims_offsets: bool
    normalizes: bool


def find_tokenizer(reference: str, base: Path) -> TokenizerFiles:
    folder = base / Path(reference).expanduser()
    if folder.is_file() and folder.name == "tokenizer.json":
        folder = folder.parent
    if folder.is_dir():
        folder = folder.resolve()
        name, commit = folder.name, None
    elif parts := re.fullmatch(r"(\w[\w.-]*(?:/[\w.-]+)?)(?:@(.+))?", reference):
        repository = hub.pin("model", parts[1], parts[2])
        name, commit = repository.name, repository.commit
        folder = repository.download([*_VOCABULARY_FILES, *_TEMPLATE_FILES.values()])
    else:
        raise CurateError(f"there is no folder {folder}. Name a tokenizer's folder or its Hub id.")
    if not (folder / "tokenizer.json").is_file():
        raise CurateError(
            f"{reference} has no tokenizer.json. Write one with transformers' "
            "`AutoTokenizer.from_pretrained(NAME).save_pretrained(FOLDER)`, and name that folder."
        )
    present = [file for file in _VOCABULARY_FILES if (folder / file).is_file()]
    content = digest({file: file_digest(folder / file) for file in present})
    return TokenizerFiles(name, commit, folder, content)


def read_tokenizer(files: TokenizerFiles) -> TokenizerDefinition:
    try:
        return _read(files)
    except (ValueError, KeyError, TypeError, msgspec.DecodeError) as error:
        raise CurateError(
            f"the tokenizer's files in {files.folder} are malformed ({error}). Download or save "
            "them again."
        ) from error


def _read(files: TokenizerFiles) -> TokenizerDefinition:
    settings = _optional_json(files.folder / "tokenizer_config.json")
    if "added_tokens_decoder" not in settings:
        settings |= _optional_json(files.folder / "special_tokens_map.json")
    # Without its indentation the file is under half the size, and loads a fifth sooner.
    content = msgspec.json.format((files.folder / "tokenizer.json").read_bytes(), indent=-1)
    # The vocabulary is most of the file, and passes through undecoded.
    raw = _decode_fields(content)
    fields: Json = {k: v if k == "model" else msgspec.json.decode(v) for k, v in raw.items()}
    model_config = _optional_json(files.folder / "config.json")
    supplied = tokenizer_class(files.name, settings, model_config, b'"ByteLevel"' in content)
    if supplied:
        settings = supplied.default_tokens | settings
        fields |= _supplied_fields(supplied, _decode_fields(raw["model"]))
        if "added_tokens_decoder" in settings:
            fields["added_tokens"] = []
    named = _named_tokens(settings)
    added = _added_tokens(fields.get("added_tokens") or [], settings, named, raw["model"])
    fields |= {"added_tokens": added, "truncation": None, "padding": None}
    return TokenizerDefinition(
        json=msgspec.json.encode(fields),
        named_tokens=named,
        special_tokens=[token["content"] for token in added if token["special"]],
        templates=_templates(files.folder, settings),
        trims_offsets='"trim_offsets": true' in json.dumps(fields.get("post_processor")),
        normalizes=fields.get("normalizer") is not None,
    )


def _optional_json(path: Path) -> Json:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}


def _supplied_fields(supplied: TokenizerClass, model: Json) -> Json:
    bpe = {"type": "BPE", "vocab": model["vocab"], "merges": model["merges"]}
    return {
        "model": bpe | supplied.bpe_options,
        "normalizer": supplied.normalizer,
        "pre_tokenizer": supplied.pre_tokenizer,
    }


def _token_text(token: Any) -> Any:
    return token.get("content") if isinstance(token, dict) else token


def _named_tokens(settings: Json) -> dict[str, str]:
    extra = settings.get("extra_special_tokens")
    candidates = settings | extra if isinstance(extra, dict) else settings
    texts = {key: _token_text(value) for key, value in candidates.items() if key.endswith("_token")}
    return {key: text for key, text in texts.items() if isinstance(text, str) and text}


def _added_tokens(
    in_file: list[Json], settings: Json, named: dict[str, str], model: msgspec.Raw
) -> list[Json]:
    tokens = {token["content"]: token for token in in_file}
    for token_id, token in settings.get("added_tokens_decoder", {}).items():
        flags = {flag: bool(token.get(flag)) for flag in _TOKEN_FLAGS}
        tokens[token["content"]] = {"id": int(token_id), "content": token["content"], **flags}
    listed = settings.get("extra_special_tokens") or settings.get("additional_special_tokens")
    extra = [_token_text(token) for token in listed] if isinstance(listed, list) else []
    if unknown := [text for text in dict.fromkeys([*named.values(), *extra]) if text not in tokens]:
        vocabulary = msgspec.json.decode(_decode_fields(model)["vocab"])
        known_ids = vocabulary if isinstance(vocabulary, dict) else {}
        for text in unknown:
            next_id = max([len(vocabulary), *(token["id"] + 1 for token in tokens.values())])
            flags = {flag: flag == "special" for flag in _TOKEN_FLAGS}
            tokens[text] = {"id": known_ids.get(text, next_id), "content": text, **flags}
    for text in named.values():
        tokens[text]["special"] = True
    return sorted(tokens.values(), key=lambda token: token["id"])


def _templates(folder: Path, settings: Json) -> dict[str, str]:
    paths = {use: folder / name for use, name in _TEMPLATE_FILES.items()}
    if in_files := {use: read_template(path) for use, path in paths.items() if path.is_file()}:
        return in_files
    stated = settings.get("chat_template") or []
    if isinstance(stated, str):
        return {"default": stated}
    return {entry["name"]: entry["template"] for entry in stated if entry["name"] in paths}


def read_template(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise CurateError(f"{path} is not UTF-8. Save it as UTF-8.") from error
