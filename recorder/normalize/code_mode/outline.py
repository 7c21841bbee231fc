"""The outline of a code-mode script: the tools that it calls and what it prints."""

from dataclasses import dataclass, field
from typing import NamedTuple

from recorder.normalize.code_mode.values import Value, plain
from tracestore.model.events import Json


class Call(NamedTuple):
    """A script's call of a tool.

    It `is_certain` if no unknown condition decides whether it is made, and `is_guarded` if the script would outlive its
    failure. Calls of one `wave` run at the same time.
    """

    name: str
    argument: Value
    is_certain: bool
    is_guarded: bool
    wave: int


class Print(NamedTuple):
    """One piece of a script's output."""

    value: Value
    is_certain: bool


@dataclass
class Outline:
    """What a script does, in order."""

    calls: list[Call] = field(default_factory=list)
    prints: list[Print] = field(default_factory=list)


def arguments_of(call: Call) -> Json:
    """A call's arguments, as if the model had made it directly."""
    given = plain(call.argument)
    return given if isinstance(given, dict) else {} if given is None else {"input": given}
