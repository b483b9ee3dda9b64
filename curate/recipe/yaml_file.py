"""One YAML file as plain data, with the line of every key."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, MappingNode, ScalarNode, SequenceNode
from ruamel.yaml.error import MarkedYAMLError

from curate.errors import CurateError

KeyPath = tuple[str | int, ...]
MAX_BYTES = 1 << 20
MAX_VALUES = 100_000  # counted with aliases expanded
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass
class YamlFile:
    path: Path
    data: dict[str, Any] = field(default_factory=dict)
    lines: dict[KeyPath, int] = field(default_factory=dict)
    repeated_keys: list[tuple[KeyPath, int]] = field(default_factory=list)


def read_yaml(path: Path) -> YamlFile:
    if path.stat().st_size > MAX_BYTES:
        raise CurateError(f"{path}: a recipe is at most 1 MiB. Is this a data file?")
    file = YamlFile(path)
    yaml = YAML(typ="safe", pure=True)
    yaml.allow_duplicate_keys = True  # reported together with the other mistakes
    content, data = path.read_bytes(), None
    try:
        if root := yaml.compose(content):
            _note_lines(root, (), file)
            data = yaml.constructor.construct_document(root)
    except MarkedYAMLError as error:
        line = (error.problem_mark or error.context_mark).line + 1
        raise CurateError(
            f"{path}:{line}: invalid YAML: {error.problem}. Indent with spaces, and put quotes "
            "round a value that starts with * or holds a colon."
        ) from None
    except CurateError:
        raise
    except Exception as error:  # a value that does not suit its tag can raise anything
        cause = str(error).partition("\n")[0]
        raise CurateError(f"{path}: invalid YAML: {cause}. Save it as plain UTF-8 YAML.") from None
    if not isinstance(data, dict):
        raise CurateError(f"{path}:1: a recipe is a mapping, with `tokenizer` and `sources`.")
    file.data = data
    return file


def _note_lines(node: Any, at: KeyPath, file: YamlFile) -> None:
    if isinstance(node, MappingNode):
        children = [(_scalar(key, file), key, value) for key, value in node.value]
    elif isinstance(node, SequenceNode):
        children = [(index, item, item) for index, item in enumerate(node.value)]  # type: ignore[misc]
    else:
        _scalar(node, file)
        return
    for name, key, value in children:
        line = key.start_mark.line + 1
        if (*at, name) in file.lines:
            file.repeated_keys.append(((*at, name), line))
            continue
        file.lines[*at, name] = line
        if len(file.lines) > MAX_VALUES:
            raise CurateError(f"{file.path}: a recipe holds at most {MAX_VALUES:,} values.")
        _note_lines(value, (*at, name), file)


def _scalar(node: Any, file: YamlFile) -> str:
    if not isinstance(node, ScalarNode):
        problem = "a key is a list or a mapping. Put quotes round it"
    elif _SURROGATE.search(node.value):
        problem = "an escape stands for half of a character. Write the character itself"
    elif (
        str(node.tag).endswith(":int") and len(node.value) > 1000
    ):  # Python would refuse to print it
        problem = "the number is too long. Put quotes round it"
    else:
        return str(node.value)
    raise CurateError(f"{file.path}:{node.start_mark.line + 1}: {problem}.")
