"""Which model a server offers. Verdicts are stored under the model, not under the address."""

from pathlib import PureWindowsPath
from typing import Any, NamedTuple

import msgspec

from curate.errors import CurateError, suggestion
from curate.judges.remote.http import Rejected, Server


class _Listed(msgspec.Struct):
    id: str
    root: str | None = None  # vLLM: the weights behind an alias
    meta: dict[str, Any] | None = None  # llama-server: their size


class _Listing(msgspec.Struct):
    data: list[_Listed]


class ServedModel(NamedTuple):
    id: str  # what a request to this server names
    name: str
    weights: tuple[object, ...]  # whole paths, as checkpoints often share a last name


def served_model(server: Server, wanted: str | None) -> ServedModel:
    try:
        listed = msgspec.json.decode(server.request("models"), type=_Listing).data
    except (Rejected, msgspec.DecodeError, UnicodeDecodeError):
        listed = []
    if wanted and not listed:
        listed = [_Listed(wanted)]
    if not listed:
        raise CurateError(
            f"{server.url}/models lists no model. Check the URL, which most often ends in /v1, or "
            "set judge_options.model."
        )
    names = {server.without_key(_without_folder(model.id)): model for model in listed}
    if wanted is None and len(names) > 1:
        raise CurateError(
            f"{server.url} has several models. Set judge_options.model to one of: "
            f"{', '.join(names)}."
        )
    for name, model in names.items():
        if wanted in (None, name, model.id, model.id.removesuffix(":latest")):
            meta = model.meta or {}
            weights = (model.id, model.root, meta.get("n_params"), meta.get("size"))
            return ServedModel(model.id, name, weights)
    raise CurateError(f'{server.url} has no model "{wanted}". {suggestion(str(wanted), names)}')


def _without_folder(name: str) -> str:
    """Servers often name a model by its path, which is private."""
    is_path = name.endswith(".gguf") or name.startswith(("/", ".", "~")) or "\\" in name
    return PureWindowsPath(name).name if is_path else name  # splits at both kinds of slash
