"""JavaScript's operators, members and methods, on values that may be unknown."""

import operator
from collections.abc import Callable
from contextlib import suppress

from recorder.normalize.code_mode.values import (
    LONGEST_TEXT,
    SPREAD,
    UNKNOWN,
    Dump,
    Global,
    Result,
    Text,
    Value,
    concatenated,
    truth,
)

_OPERATORS: dict[str, Callable[[Value, Value], Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "===": operator.eq,
    "!=": operator.ne,
    "!==": operator.ne,
}
_STRING_METHODS: dict[str, Callable[..., Value]] = {
    "trim": str.strip,
    "split": str.split,
    "includes": operator.contains,
    "startsWith": str.startswith,
    "endsWith": str.endswith,
    "replace": lambda text, old, new: text.replace(old, new, 1),
    "replaceAll": str.replace,
}


def collected(method: str, items: list[Value], values: list[Value]) -> Value:
    if method == "flatMap":
        return [each for value in values for each in (value if isinstance(value, list) else [value])]
    if method != "filter":
        return values
    kept = list(map(truth, values))
    return UNKNOWN if None in kept else [item for item, keeps in zip(items, kept, strict=True) if keeps]


def pure_method(holder: Value, name: str, arguments: list[Value]) -> Value:
    if name == "slice" and isinstance(holder, str | list):
        return holder[slice(*[*arguments, None, None][:2])]
    if name == "join" and isinstance(holder, list):
        return concatenated([part for item in holder for part in (arguments[0] if arguments else ",", item)][1:])
    if name == "entries" and isinstance(holder, list):
        return list(map(list, enumerate(holder)))
    if isinstance(holder, str) and name in _STRING_METHODS and all(isinstance(each, str) for each in arguments):
        is_small = len(holder) * len("".join(arguments)) <= LONGEST_TEXT
        return _STRING_METHODS[name](holder, *arguments) if is_small else UNKNOWN
    return UNKNOWN


def member_of(holder: Value, key: Value) -> Value:
    if isinstance(holder, Global):
        return Global(f"{holder.name}.{key if isinstance(key, str) else ''}")
    if isinstance(holder, Result) and holder.field is None and isinstance(key, str):
        return Result(holder.call, key)
    if isinstance(holder, dict) and isinstance(key, str | int):
        return holder.get(str(key), member_of(holder[SPREAD], key) if SPREAD in holder else None)
    if isinstance(holder, list | str) and isinstance(key, int):
        return holder[key] if 0 <= key < len(holder) else None
    return len(holder) if isinstance(holder, list | str) and key == "length" else UNKNOWN


def operated(sign: str, left: Value, right: Value) -> Value:
    if sign == "+" and (isinstance(left, str | Text | Dump) or isinstance(right, str | Text | Dump)):
        return concatenated([left, right])
    if sign in _OPERATORS and isinstance(left, str | int | None) and isinstance(right, str | int | None):
        with suppress(TypeError):
            return _OPERATORS[sign](left, right)
    return UNKNOWN
