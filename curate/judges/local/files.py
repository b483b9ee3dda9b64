"""From `FILE.gguf` or a Hub reference to the model's files on disk."""

import logging
import re
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from curate.errors import CurateError, suggestion
from curate.runtime import hub

_SHARD = re.compile(r"-(\d{5})-of-(\d{5})\.gguf$")
_HUB_REFERENCE = re.compile(
    r"(?:hf://)?(?P<name>\w[\w.-]*/[\w.-]+)(?:@(?P<revision>[^/:]+))?(?:[/:](?P<choice>.+))?"
)
_OTHER_JUDGES = (
    "To use another judge, pass --judge FILE.gguf, OWNER/NAME:QUANT or http://HOST:PORT; "
    "--judge none withholds routed documents instead."
)
_log = logging.getLogger(__name__)


def find_shards(reference: str, base: Path) -> list[Path]:
    """In order. A model on the Hub is downloaded."""
    path = base / Path(reference).expanduser()
    on_hub = _HUB_REFERENCE.fullmatch(reference)
    if path.is_file() or not on_hub or _is_meant_locally(reference, on_hub, base):
        shards = _local_shards(path)
        _check_installed()
        return shards
    try:
        return _hub_shards(**on_hub.groupdict())
    except CurateError as error:
        raise CurateError(f"{error} {_OTHER_JUDGES}") from error


def _is_meant_locally(reference: str, on_hub: re.Match[str], base: Path) -> bool:
    is_in_a_folder = reference.endswith(".gguf") and (base / reference.partition("/")[0]).is_dir()
    return is_in_a_folder or on_hub["name"].endswith(".gguf")


def _shard_names(name: str) -> list[str]:
    if not (shard := _SHARD.search(name)):
        return [name]
    stem, count = name[: shard.start()], int(shard[2])
    return [f"{stem}-{number:05}-of-{count:05}.gguf" for number in range(1, count + 1)]


def _local_shards(path: Path) -> list[Path]:
    shards = [path.with_name(name) for name in _shard_names(path.name)] if path.name else [path]
    for shard in shards:
        if not shard.is_file():
            beside = [file.name for file in sorted(path.parent.glob("*.gguf"))]
            hint = suggestion(shard.name, beside) if beside and len(shards) == 1 else _OTHER_JUDGES
            raise CurateError(f"there is no file {shard}. {hint}")
        with shard.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise CurateError(f"{shard} is no GGUF file. Download or convert the model again.")
    return shards


def _hub_shards(name: str, revision: str | None, choice: str | None) -> list[Path]:
    repository = hub.pin("model", name, revision)
    sizes = repository.file_sizes()
    models = sorted({_shard_names(file)[0] for file in sizes if _is_model(file)})
    if not models:
        raise CurateError(f"{name} holds no GGUF file.")
    chosen = [model for model in models if not choice or _is_chosen(model, choice)]
    if len(chosen) != 1:
        options = ", ".join(chosen or models)
        raise CurateError(f"name one model of {name}, as {name}/FILE. It has: {options}.")
    names = _shard_names(chosen[0])
    if lacking := [file for file in names if file not in sizes]:
        raise CurateError(f"{name} lacks the shard {lacking[0]}.")
    if missing := sum(sizes[file] for file in names if not repository.has_cached(file)):
        _log.warning(
            f"The judge {name} needs a download of {missing / 1e9:.1f} GB, and about as much "
            f"memory. {_OTHER_JUDGES}"
        )
    _check_installed()
    folder = repository.download(names)
    return [folder / file for file in names]


def _is_model(file: str) -> bool:
    return file.endswith(".gguf") and not re.search("mmproj|imatrix", PurePosixPath(file).name)


def _is_chosen(model: str, choice: str) -> bool:
    """`choice` is a file, a folder, or the quantisation that ends a file's name."""
    stem = _SHARD.sub("", model).removesuffix(".gguf")
    return (
        model == _shard_names(choice)[0]
        or model.startswith(choice.rstrip("/") + "/")
        or stem.lower().endswith((f"-{choice.lower()}", f".{choice.lower()}"))
    )


def _check_installed() -> None:
    if not find_spec("llama_cpp"):
        raise CurateError(
            "a GGUF judge needs the extra `judge`. In a clone, use `uv run --extra judge curate "
            "...`; elsewhere, `uv tool install 'curate-sft[judge] @ PATH_OR_GIT_URL'`."
        )
