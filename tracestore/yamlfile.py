"""YAML that people wrote, loaded safely and checked against a model, with errors that name the line."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, ClassVar, TypeVar, get_args

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, RootModel, ValidationError, model_validator

from tracestore.errors import InputError, suggest

_DEEPEST = 100
_MOST_VALUES = 1_000_000  # with aliases expanded

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)
OneOrMore = Annotated[list[T], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]


class Model(BaseModel):
    """A mapping in which an unknown key is an error, so that no expectation is dropped for a typo."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _default_what_is_blank(cls, data: Any) -> Any:
        """`key:` with nothing after it is what remains when its entries are commented out."""
        if not isinstance(data, dict):
            return data
        known = _fields(cls)
        return {key: value for key, value in data.items() if value is not None or key not in known}


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Plain values as YAML 1.2 reads them: `yes`, `no`, `12:30` and dates stay text."""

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
        _check_depth(text, name)
        loader = _Loader(text)
        found = []
        while loader.check_node() and (node := loader.get_node()):
            _check(node, name)
            if (data := loader.construct_document(node)) is not None:
                found.append((data, node))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        remedy = "Indent with spaces, and quote text that holds ': ' or starts with a symbol."
        if "\xa0" in text:
            remedy = "The file holds no-break spaces, as text copied from a web page does. Use plain ones."
        raise InputError(f"{name}:{line}: not valid YAML: {error.problem}.", remedy) from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        cause = f"{name}:{line}: holds the control character U+{error.character:04X}."
        raise InputError(cause, "Remove it, or write it as an escape inside double quotes.") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{name}: not valid YAML: {error}") from error
    return found


def parse(model: type[M], text: str, name: str) -> M:
    """The one document in `text`, as a `model`. `name` is the file's, for errors."""
    found = documents(text, name)
    if len(found) > 1:
        line = found[1][1].start_mark.line + 1
        raise InputError(f"{name}:{line}: a second YAML document starts here.", "Give it a file of its own.")
    data, node = found[0] if found else ({}, None)
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems = (f"{name}:{_line(node, p['loc'])}: {_describe(model, p)}" for p in error.errors())
        raise InputError("\n".join(problems)) from error


def _check_depth(text: str, name: str) -> None:
    """The C parser builds nodes by recursion, and would crash the process."""
    depth = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _DEEPEST:
            raise InputError(
                f"{name}: is nested over {_DEEPEST} levels deep.", "Look for a bracket that is not closed."
            )


def _check(root: yaml.Node, name: str) -> None:
    """Refuse a repeated key, whose first value would vanish, and aliases that expand without bound."""
    pending, seen = [root], 0
    while pending:
        node, seen = pending.pop(), seen + 1
        if seen + len(pending) > _MOST_VALUES:
            raise InputError(f"{name}: holds over {_MOST_VALUES:,} values.", "Use fewer aliases, or split the file.")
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


def _line(node: yaml.Node | None, location: Sequence[str | int]) -> int:
    line = node.start_mark.line if node else 0
    for step in location:
        if isinstance(node, yaml.MappingNode) and (entry := next((e for e in node.value if e[0].value == step), None)):
            line, node = entry[0].start_mark.line, entry[1]
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            line = node.start_mark.line
    return line + 1


def _describe(model: type[BaseModel], problem: Any) -> str:
    location = problem["loc"]
    where = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location).lstrip(".")
    match problem["type"]:
        case "extra_forbidden":
            for step in location[:-1]:
                model = next(_models_in(_fields(model).get("root" if issubclass(model, RootModel) else step)), model)
            return f"unknown key '{where}'. {suggest(str(location[-1]), _fields(model))}"
        case "missing":
            return f"'{where}' is missing."
        case "model_type" | "dict_type":
            message = "expected keys and values"
        case "string_type":
            message = "expected text; put it in quotes"
        case "value_error":
            message = str(problem["ctx"]["error"])
        case _:
            message = f"{problem['msg'].replace('Input should be', 'expected')}, not {problem['input']!r:.60}"
    return f"{where}: {message}." if where else f"{message}."


def _fields(model: type[BaseModel]) -> dict[Any, Any]:
    return {field.alias or name: field.annotation for name, field in model.model_fields.items()}


def _models_in(annotation: Any) -> Iterator[type[Model]]:
    if isinstance(annotation, type) and issubclass(annotation, Model):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
