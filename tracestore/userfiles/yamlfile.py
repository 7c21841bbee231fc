"""YAML that people wrote, loaded safely and checked against a model, with errors that name the line."""

import json
import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import yaml
from pydantic import BaseModel, ValidationError

from tracestore.errors import InputError
from tracestore.userfiles.textfile import read_text
from tracestore.userfiles.validation import Location, M, describe

YAML = (".yaml", ".yml")
LARGEST_FILE = 1 << 20
_DEEPEST = 100
_MOST_VALUES = 1_000_000  # with aliases expanded
_MOST_REPEATED_TEXT = 16 << 20


class ModelError(InputError):
    """The error for a document that does not fit its model, with a line for each problem."""


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """A safe loader that reads plain values as YAML 1.2 does: `yes`, `no`, `12:30` and dates stay text."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}


for _tag, _pattern, _first in (
    ("null", r"~|null|Null|NULL|", ["~", "n", "N", ""]),
    ("bool", r"true|True|TRUE|false|False|FALSE", "tTfF"),
    ("int", r"-?(0|[1-9][0-9]*)", "-0123456789"),
    ("float", r"-?(0|[1-9][0-9]*)\.([0-9]*[1-9]|0)", "-0123456789"),  # only where the text would survive: not 1.10
    ("merge", r"<<", "<"),
):
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), list(_first))


def documents(text: str, name: str) -> list[tuple[Any, yaml.Node]]:
    """Each document that is not empty, with its node, which knows line numbers."""
    try:
        check_depth(text, name)
        loader = _Loader(text)
        found = []
        while loader.check_node() and (node := loader.get_node()):
            _check(node, name, len(text) + _MOST_REPEATED_TEXT)
            if (data := loader.construct_document(node)) is not None:
                found.append((data, node))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        remedy = "Indent with spaces, and quote text that holds ': ' or starts with a symbol."
        if "escape" in str(error.problem):
            remedy = "Put text that holds a backslash in single quotes."
        elif "\xa0" in text:
            remedy = "The file holds no-break spaces, as text copied from a web page does. Use plain ones."
        raise InputError(f"{name}:{line}: not valid YAML: {error.problem}.", remedy) from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        cause = f"{name}:{line}: holds the control character U+{error.character:04X}."
        raise InputError(cause, "Remove it, or write it as an escape inside double quotes.") from error
    except (LookupError, AttributeError) as error:  # how PyYAML fails on `!!bool x`
        raise InputError(f"{name}: a value does not fit its `!!` tag.", "Remove the tag.") from error
    except (yaml.YAMLError, ValueError, TypeError, OverflowError, RecursionError) as error:
        raise InputError(f"{name}: not valid YAML: {error}") from error
    return found


@dataclass(frozen=True)
class Document:
    """The one YAML or JSON document of a file. `name` is the file's, for errors."""

    name: str
    data: Any
    node: yaml.Node | None

    @classmethod
    def of(cls, text: str, name: str) -> Self:
        found = documents(text, name)
        if len(found) > 1:
            line = found[1][1].start_mark.line + 1
            raise InputError(f"{name}:{line}: a second YAML document starts here.", "Give it a file of its own.")
        return cls(name, *(found[0] if found else ({}, None)))

    @classmethod
    def read(cls, path: Path, name: str) -> Self:
        """The document in a file, which is YAML unless its suffix is `.json`."""
        with suppress(OSError):
            if not path.is_file() and path.exists():
                raise InputError(f"{name}: is not a regular file.", "Name a YAML file.")
            if path.stat().st_size > LARGEST_FILE:
                raise InputError(f"{name}: is larger than 1 MB.", "Split it, or move long text to an attachment.")
        text = read_text(path)
        if path.suffix.lower() != ".json":
            return cls.of(text, name)
        try:
            data = json.loads(text)
        except json.JSONDecodeError as error:
            cause = f"{name}:{error.lineno}: not valid JSON: {error.msg}."
            raise InputError(cause, "Write one object, with no comment and no comma after a last entry.") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{name}: not valid JSON: {error}.") from error
        node = None
        with suppress(yaml.YAMLError):  # YAML reads nearly all JSON, and knows its lines
            check_depth(text, name)
            node = yaml.compose(text, _Loader)
        if node:
            _check(node, name, len(text))
        return cls(name, data, node)

    def parse(self, model: type[M]) -> M:
        try:
            return model.model_validate(self.data)
        except ValidationError as error:
            problems = (describe(model, problem) for problem in error.errors())
            raise ModelError("\n".join(f"{self.place(where)}: {what}" for where, what in problems)) from error

    def place(self, location: Location) -> str:
        """`name:line` of the key at `location`, or of as much of it as the file has."""
        node = self.node
        line = node.start_mark.line if node else 0
        for step in location:
            entries = node.value if isinstance(node, yaml.MappingNode) else ()
            if entry := next((entry for entry in entries if entry[0].value == str(step)), None):
                line, node = entry[0].start_mark.line, entry[1]
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
                line = node.start_mark.line
        return f"{self.name}:{line + 1}"


def parse(model: type[M], text: str, name: str) -> M:
    return Document.of(text, name).parse(model)


def top_keys(path: Path) -> set[str]:
    """The outermost keys of a YAML, JSON or TOML file, to tell what it is meant as. It has none if it is broken."""
    with suppress(InputError, tomllib.TOMLDecodeError):
        data = tomllib.loads(read_text(path)) if path.suffix == ".toml" else Document.read(path, path.name).data
        return set(map(str, data)) if isinstance(data, dict) else set()
    return set()


def is_meant_as(model: type[BaseModel], path: Path) -> bool:
    """Whether most of a file's outermost keys are those of `model`."""
    keys = top_keys(path)
    return 2 * len(keys & model.model_fields.keys()) > len(keys)


def check_depth(text: str, name: str) -> None:
    """Refuse YAML that is nested too deeply. The C parser builds nodes by recursion, and would crash the process."""
    depth = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _DEEPEST:
            raise InputError(
                f"{name}: is nested over {_DEEPEST} levels deep.", "Look for a bracket that is not closed."
            )


def check_aliases(text: str, name: str) -> None:
    """Refuse repeated keys and aliases that expand without bound, in a document that another loader is to read."""
    if node := yaml.compose(text, _Loader):
        _check(node, name, len(text) + _MOST_REPEATED_TEXT)


def _check(root: yaml.Node, name: str, room: int) -> None:
    """Refuse a repeated key, whose first value would vanish, and aliases that expand without bound."""
    pending, seen = [root], 0
    while pending:
        node, seen = pending.pop(), seen + 1
        if seen + len(pending) > _MOST_VALUES:
            raise InputError(f"{name}: holds over {_MOST_VALUES:,} values.", "Use fewer aliases, or split the file.")
        if isinstance(node, yaml.ScalarNode) and (room := room - len(node.value)) < 0:
            raise InputError(f"{name}: its aliases repeat over 16 MB of text.", "Use fewer aliases.")
        if isinstance(node, yaml.SequenceNode):
            pending += node.value
        elif isinstance(node, yaml.MappingNode):
            keys: set[str] = set()
            for key, value in node.value:
                if isinstance(key, yaml.ScalarNode):
                    if key.value in keys:
                        raise InputError(
                            f"{name}:{key.start_mark.line + 1}: '{key.value}' is given twice.", "Keep one."
                        )
                    keys.add(key.value)
                pending.append(value)
