"""The base of the models that people's files are checked against, and their errors in plain words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Annotated, Any, ClassVar, TypeVar, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    GetJsonSchemaHandler,
    RootModel,
    ValidationError,
    model_validator,
)
from pydantic.alias_generators import to_camel
from pydantic.fields import FieldInfo

from tracestore.errors import InputError, suggest
from tracestore.userfiles.spelling import are_opposed, meant, words_of

Location = tuple[str | int, ...]
T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)


class _OrSingle:
    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        listed = handler(schema)
        return {"anyOf": [listed, listed["items"]]}


OneOrMore = Annotated[
    list[T], BeforeValidator(lambda value: value if isinstance(value, list) else [value]), _OrSingle()
]


@dataclass(frozen=True)
class Unchecked:
    """An annotation for a field that is accepted but has no effect. A file that sets it gets a warning with `why`."""

    why: str


@dataclass(frozen=True)
class Opposite:
    """An annotation for a key, or for the `type` of a union's member: what to write to ask for its opposite."""

    written: str


class Model(BaseModel):
    """The base model for users' files. An unknown key is an error, so that no expectation is dropped for a typo."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)
    shorthand: ClassVar[str | None] = None  # the key that a bare value stands for

    @model_validator(mode="before")
    @classmethod
    def _default_what_is_blank(cls, data: Any) -> Any:
        """Expand a shorthand, and drop the known keys that have no value.

        `key:` with nothing after it is what remains when its entries are commented out.
        """
        if not isinstance(data, dict):
            return {cls.shorthand: data} if cls.shorthand and not isinstance(data, cls) else data
        known = _fields(cls)
        return {key: value for key, value in data.items() if value is not None or key not in known}

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        mapping = handler(schema)
        return {"anyOf": [mapping, mapping["properties"][cls.shorthand]]} if cls.shorthand else mapping


class CamelCaseModel(Model):
    """A `Model` whose keys are written in camelCase."""

    model_config = ConfigDict(alias_generator=to_camel)


def parse_json(model: type[M], text: str, place: str, remedy: str) -> M:
    """JSON `text` as a `model`, for a file that a command wrote and may be large. Only its first fault is reported."""
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        raise InputError(f"{place}: {describe(model, error.errors()[0])[1]}", remedy) from error


def unchecked_keys(value: Any, location: Location = ()) -> Iterator[tuple[Location, str]]:
    """The location of each `Unchecked` field that `value` sets, with the reason."""
    if isinstance(value, list):
        for number, item in enumerate(value):
            yield from unchecked_keys(item, (*location, number))
    elif isinstance(value, Model):
        for name, field in type(value).model_fields.items():
            if name in value.model_fields_set:
                here = (*location, field.alias or name)
                yield from ((here, mark.why) for mark in field.metadata if isinstance(mark, Unchecked))
                yield from unchecked_keys(getattr(value, name), here)


def spelled(location: Sequence[str | int]) -> str:
    """A location as text, such as `prompts[0].text`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location).lstrip(".")


def describe(model: type[BaseModel], problem: Any) -> tuple[Location, str]:
    """The location of one of pydantic's errors, and its meaning in plain words."""
    location, owner, choices = _follow(model, problem["loc"])
    where = spelled(location)
    match problem["type"]:
        case "extra_forbidden" | "invalid_key":
            return location, f"unknown key '{where}'. {_remedy(str(location[-1]), _fields(owner))}"
        case "missing":
            return location, f"'{where}' is missing."
        case "union_tag_not_found":
            return location, f"'{where}.type' is missing."
        case "union_tag_invalid":
            given, types = problem["ctx"]["tag"], (_fields(choice)["type"] for choice in choices)
            known = {tag: field for field in types for tag in get_args(field.annotation)}
            return (*location, "type"), f"{where}: unknown type '{given}'. {_remedy(given, known)}"
        case "model_type" | "dict_type" | "model_attributes_type":
            message = "expected keys and values"
        case "json_invalid":
            message = f"not valid JSON: {problem['ctx']['error']}".replace(" line 1 column", " column")
        case "string_type":
            message = "expected text; put it in quotes"
        case "string_too_short" | "too_short":
            message = "is empty"
        case "value_error":
            message = str(problem["ctx"]["error"])
        case _:
            message = f"{problem['msg'].replace('Input should be', 'expected')}, not {problem['input']!r:.60}"
    return location, f"{where}: {message}." if where else f"{message}."


def _remedy(given: str, known: Mapping[str, FieldInfo]) -> str:
    """What to write for an unknown name. It is never one of the opposite sense, which would turn a check round."""
    if slip := meant(given, known):
        return f"Did you mean '{slip}'?"
    # Names that end in the same word, such as `Tools`, are about the same thing.
    kin = [name for name in known if words_of(name)[-1:] == words_of(given)[-1:]]
    by_lower_case = {name.lower(): name for name in kin or known}
    close = get_close_matches(given.lower(), by_lower_case, n=1, cutoff=0 if kin else 0.6)
    if close and are_opposed(given, nearest := by_lower_case[close[0]]):
        marks = (f"For that, write `{mark.written}`." for mark in known[nearest].metadata if isinstance(mark, Opposite))
        return next(marks, f"Choose from: {', '.join(sorted(known))}.")
    return suggest(given, [name for name in kin if not are_opposed(given, name)] or known)


def _follow(model: type[BaseModel], steps: Location) -> tuple[Location, type[BaseModel], list[type[BaseModel]]]:
    """`steps` without the `type` that pydantic puts in for a union, the model that holds the last, and those in it."""
    location: list[str | int] = []
    choices, owner = [model], model
    for step in steps:
        if isinstance(step, str) and len(choices) > 1:
            choices = [choice for choice in choices if step in get_args(_fields(choice)["type"].annotation)]
            continue
        location.append(step)
        if isinstance(step, str):
            owner = choices[0]
            field = _fields(owner).get("root" if issubclass(owner, RootModel) else step)
            choices = list(_models_in(field and field.annotation)) or choices
    return tuple(location), owner, choices


def _fields(model: type[BaseModel]) -> dict[str, FieldInfo]:
    return {field.alias or name: field for name, field in model.model_fields.items()}


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, Model):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
