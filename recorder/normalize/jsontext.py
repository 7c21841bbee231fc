"""Lenient parsing of JSON as agents write it, and coercions of its values."""

import json
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from pydantic_core import from_json

from tracestore.model.events import Json

DEEPEST = 200  # pydantic's limit
# NaN and Infinity are not JSON, and DuckDB's functions would refuse them later.
_lenient = json.JSONDecoder(parse_constant=lambda _: None, strict=False)


def loads(text: str | bytes) -> Any:
    """The value of a JSON text, in whose strings control characters are allowed.

    Bad bytes, and lone surrogates, which Arrow refuses, become U+FFFD.
    """
    try:
        return _strictly(text)
    except json.JSONDecodeError:
        raise
    except (ValueError, TypeError):
        text = text if isinstance(text, str) else text.decode(errors="replace")
    try:
        units = json.dumps(_lenient.decode(text), ensure_ascii=False).encode("utf-16", "surrogatepass")
    except RecursionError:
        raise _too_deep() from None
    except json.JSONDecodeError as error:
        error.msg = error.msg.removesuffix(" at").removesuffix(" starting")  # its position is told in another way
        raise
    return _strictly(units.decode("utf-16", "replace"), overflowed=True)


def _strictly(text: str | bytes, *, overflowed: bool = False) -> Any:
    try:
        return from_json(text, allow_inf_nan=overflowed, cache_strings="keys")
    except ValueError as error:
        if str(error).startswith("recursion limit"):
            raise _too_deep() from None
        raise


def _too_deep() -> json.JSONDecodeError:
    return json.JSONDecodeError(f"nested more than {DEEPEST} levels deep", "", 0)


def object_in(text: str) -> Json | None:
    """The JSON object that `text` holds, or None if it holds anything else."""
    try:
        return as_object(loads(text)) if text.lstrip().startswith("{") else None
    except ValueError:
        return None


def map_text(value: Any, change: Callable[[str], str]) -> Any:
    """A JSON value with each of its strings changed, keys too."""
    if isinstance(value, dict):
        return {change(key): map_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def as_arguments(value: object) -> Json:
    """A call's arguments, which many formats keep as JSON text. Other text is kept under `input`."""
    if isinstance(value, str) and (parsed := object_in(value)) is not None:
        return parsed
    return value if isinstance(value, dict) else {} if value in (None, "") else {"input": value}


def as_time(value: object) -> datetime | None:
    """An ISO time, in UTC unless it says otherwise: local time would make one file another trace on each machine."""
    try:
        time = datetime.fromisoformat(value) if isinstance(value, str) else None
        return time and (time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        return None


def as_number(value: object) -> float | None:
    """`value` as a number, or None. Text counts too, as some exporters write every value that way."""
    try:
        number = float(value) if isinstance(value, int | float | str) else None
    except (ValueError, OverflowError):
        return None
    return number if number is not None and abs(number) < 2**53 else None


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_integer(value: object) -> int | None:
    return None if (number := as_number(value)) is None else int(number)


def without(data: Json, *keys: str) -> Json:
    return {key: value for key, value in data.items() if key not in keys}


def only(data: Json, *keys: str) -> Json:
    return {key: data[key] for key in keys if key in data}
