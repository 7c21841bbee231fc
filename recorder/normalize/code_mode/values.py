"""The values of a script that is read and not run: JSON's, and stand-ins for what only running it could tell."""

import json
from dataclasses import dataclass
from typing import Any

# As a shell variable, it is to the rules what it is to us: a word that only running could tell.
UNKNOWN_WORD = "${UNKNOWN}"
LONGEST_TEXT = 1 << 22
SPREAD = "..."  # the key under which an object holds an unknown value that was spread into it

Value = Any


class Unknown:
    """A value that only running the script could tell."""


@dataclass(frozen=True)
class Result(Unknown):
    """The result of the script's call number `call`, or one `field` of it."""

    call: int
    field: str | None = None


@dataclass(frozen=True)
class Dump(Unknown):
    """The JSON text of a value that has unknown parts."""

    value: Value


@dataclass(frozen=True)
class Text(Unknown):
    """A string with unknown parts. No two strings are next to each other in `parts`."""

    parts: tuple[str | Unknown, ...]


@dataclass
class Global(Unknown):
    """A name that the script does not define, such as `tools.exec_command`."""

    name: str


UNKNOWN = Unknown()


def is_known(value: Value) -> bool:
    if isinstance(value, list | dict):
        return all(map(is_known, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str | int | float | None)


def truth(value: Value) -> bool | None:
    """Whether JavaScript takes `value` for true; None if it is unknown."""
    return None if isinstance(value, Unknown) else isinstance(value, list | dict) or bool(value)


def dump(value: Value) -> str | Dump:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")) if is_known(value) else Dump(value)


def parts_of(value: Value) -> tuple[str | Unknown, ...]:
    """The parts of `value` as a string."""
    if isinstance(value, Text):
        return value.parts
    if isinstance(value, str | Unknown):
        return (value,)
    return (dump(value) if isinstance(value, int | float) else UNKNOWN,)


def concatenated(values: list[Value]) -> str | Text:
    parts: list[str | Unknown] = []
    for part in (part for value in values for part in parts_of(value) if part != ""):
        if isinstance(part, str) and parts and isinstance(last := parts[-1], str):
            parts[-1] = last + part
        else:
            parts.append(part)
    if sum(len(part) if isinstance(part, str) else 100 for part in parts) > LONGEST_TEXT:
        return Text((UNKNOWN,))
    return "".join(map(str, parts)) if is_known(parts) else Text(tuple(parts))


def plain(value: Value) -> Value:
    """`value` as JSON, with `UNKNOWN_WORD` for each unknown part."""
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(plain, value))
    if isinstance(value, Text):
        return "".join(map(plain, value.parts))
    return value if is_known(value) else UNKNOWN_WORD
