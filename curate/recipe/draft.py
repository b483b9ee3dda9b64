"""A recipe merged with those that it extends, and the mistakes found in it so far."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from curate.errors import CurateError, suggestion
from curate.recipe.expressions import Scope
from curate.recipe.judging import Judging, is_screen_name, screens_by_name
from curate.recipe.wording import explain
from curate.recipe.yaml_file import KeyPath, YamlFile, read_yaml
from curate.runtime.assets import PRESETS

Schema = TypeVar("Schema", bound=Judging)

_MERGED_BY_KEY = ("rules", "system_prompts", "template_options", "judge_options")


class Draft:
    def __init__(self, mix: str | Path, overrides: Mapping[str, object]) -> None:
        """`overrides` are top-level keys that were given as options."""
        self._files = _lineage(mix)
        self._overrides = overrides
        self._mistakes: list[tuple[int, str]] = []
        self.name = self._files[0].path.stem
        self.data: dict[str, Any] = {}
        for file in reversed(self._files):
            for key, value in file.data.items():
                self.data[key] = _merged(key, self.data.get(key), value)
            for at, line in file.repeated_keys:
                self._note(f"{file.path}:{line}", line, at, "is given twice. Remove or rename one.")
        self.data.pop("extends", None)
        if "description" not in self._files[0].data:  # a parent's would describe another mix
            self.data.pop("description", None)
        self.data |= overrides
        if self.data.get("order_by") and isinstance(sources := self.data.get("sources"), dict):
            usual = {"order_by": self.data["order_by"]}
            self.data["sources"] = {name: _updated(usual, keys) for name, keys in sources.items()}

    def validate(self, schema: type[Schema]) -> Schema | None:
        """`Judging` checks only its own keys."""
        is_part = schema is Judging
        data = {k: v for k, v in self.data.items() if not is_part or k in schema.model_fields}
        screens = screens_by_name(self.data.get("screens"))
        names = filter(is_screen_name, screens if isinstance(screens, dict) else ())
        scope = Scope(names, has_steps=bool(self.data.get("steps")))
        try:
            return schema.model_validate(data, context=scope)
        except ValidationError as error:
            for at, message, shown in explain(error):
                self._mistake(at, message, shown)
            return None

    def is_overridden(self, key: str) -> bool:
        return key in self._overrides

    def folder_of(self, key: str) -> Path:
        """What the paths under a top-level key are relative to."""
        owners = [file for file in self._files if key in file.data and key not in self._overrides]
        return owners[0].path.parent.resolve() if owners else Path.cwd()

    @contextmanager
    def checking(self, *at: str | int) -> Iterator[None]:
        """Keep an error as a mistake at this key, and go on."""
        try:
            yield
        except CurateError as error:
            self._mistake(at, str(error), at)

    @property
    def has_mistakes(self) -> bool:
        return bool(self._mistakes)

    def error(self) -> CurateError:
        return CurateError("\n".join(text for _, text in sorted(set(self._mistakes))))

    def _mistake(self, at: KeyPath, message: str, shown: KeyPath) -> None:
        if at and at[0] in self._overrides:
            self._note("--" + str(at[0]).replace("_", "-"), 0, (), message)
            return
        if at[2:] == ("order_by",) and not any(at in file.lines for file in self._files):
            at = shown = ("order_by",)
        for length in range(len(at), 0, -1):
            for file in self._files:
                if line := file.lines.get(at[:length]):
                    self._note(f"{file.path}:{line}", line, shown, message)
                    return
        self._note(f"{self._files[0].path}:1", 1, shown, message)

    def _note(self, place: str, line: int, at: KeyPath, message: str) -> None:
        parts = [place, ".".join(map(str, at)), message]
        self._mistakes.append((line, ": ".join(filter(None, parts))))


def _merged(key: str, inherited: Any, value: Any) -> Any:
    if key == "screens" and isinstance(value, dict):
        # A screen that a child adds must not turn off those of its parent.
        screens = screens_by_name(inherited)
        if isinstance(screens, dict):
            return screens | {name: _updated(screens.get(name), value[name]) for name in value}
    return _updated(inherited, value) if key in _MERGED_BY_KEY else value


def _updated(inherited: Any, value: Any) -> Any:
    return inherited | value if isinstance(inherited, dict) and isinstance(value, dict) else value


def _lineage(mix: str | Path) -> list[YamlFile]:
    """The recipe, then its parent, and so on."""
    files = [read_yaml(_find(str(mix), Path(), place=""))]
    while (parent := files[-1].data.get("extends")) is not None:
        child = files[-1]
        place = f"{child.path}:{child.lines.get(('extends',), 1)}: extends: "
        path = _find(str(parent), child.path.parent, place)
        if any(path.samefile(file.path) for file in files):
            raise CurateError(f"{place}{parent} leads back to this recipe. Remove one `extends`.")
        files.append(read_yaml(path))
    return files


def _find(mix: str, folder: Path, place: str) -> Path:
    presets = {path.stem: path for path in sorted(PRESETS.glob("*.yaml"))}
    beside = []
    with suppress(OSError, RuntimeError):  # the name is too long, or its `~user` is unknown
        path = presets.get(mix) or folder / Path(mix).expanduser()
        if path.is_file():
            return path
        if path.is_dir() and not place:
            raise CurateError(f'"{mix}" is a folder. `curate init {mix}` writes a recipe for it.')
        beside = [str(Path(mix).parent / file.name) for file in sorted(path.parent.glob("*.y*ml"))]
    raise CurateError(
        f'{place}"{mix}" is neither a preset nor a file. {suggestion(mix, [*presets, *beside])}'
    )
