"""The parameters of an address, read and checked."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from tracestore.errors import InputError, suggest

Choice = TypeVar("Choice", bound=str)


def choice(given: Mapping[str, str], name: str, known: Sequence[Choice]) -> Choice:
    """The value of a parameter that must be among `known`, by default the first."""
    value = given.get(name, known[0])
    if not (chosen := [each for each in known if each == value]):
        raise InputError(f"`{name}` cannot be '{value}'.", suggest(value, list(filter(None, known))))
    return chosen[0]


def number(given: Mapping[str, str], name: str, least: int) -> int:
    value = given.get(name, str(least))
    if not (value.isascii() and value.isdigit() and len(value) < 10 and int(value) >= least):
        raise InputError(f"`{name}` cannot be '{value}'.", f"Give a whole number from {least} on.")
    return int(value)
