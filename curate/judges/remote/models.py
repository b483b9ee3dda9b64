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
    fitting = [m for m in listed if wanted in (None, m.id, m.id.removesuffix(":latest"))]
    fitting = fitting or [model for model in listed if wanted == _without_folder(model.id)]
    if not fitting:
        hint = suggestion(str(wanted), (server.without_key(model.id) for model in listed))
        raise CurateError(f'{server.url} has no model "{wanted}". {hint}')
    if len(ids := dict.fromkeys(server.without_key(model.id) for model in fitting)) > 1:
        raise CurateError(
            f"{server.url} has several models. Set judge_options.model to one of: {', '.join(ids)}."
        )
    model = fitting[-1]
    meta = model.meta or {}
    weights = (model.id, model.root, meta.get("n_params"), meta.get("size"))
    return ServedModel(model.id, server.without_key(_without_folder(model.id)), weights)


def _without_folder(name: str) -> str:
    """Servers often name a model by its path, which is private. OWNER/NAME could be one too."""
    return PureWindowsPath(name).name or name  # splits at both kinds of slash
