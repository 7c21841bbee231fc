"""JSON as agents write it."""

import json
import re
from typing import Any

from tracestore.events import Json

_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
# NaN and Infinity are not JSON, and DuckDB's functions would refuse them later.
_decoder = json.JSONDecoder(parse_constant=lambda _: None, strict=False)


def loads(text: str) -> Any:
    """Lone surrogates, which Arrow refuses, become U+FFFD."""
    value = _decoder.decode(text)
    if _ESCAPED_SURROGATE.search(text):
        units = json.dumps(value, ensure_ascii=False).encode("utf-16", "surrogatepass")
        return _decoder.decode(units.decode("utf-16", "replace"))
    return value


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_integer(value: object) -> int | None:
    return int(value) if isinstance(value, int | float) and abs(value) < 2**53 else None


def without(data: Json, *keys: str) -> Json:
    return {key: value for key, value in data.items() if key not in keys}
