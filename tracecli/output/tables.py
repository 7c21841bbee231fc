"""Rows as a table, JSON, CSV or Markdown.

Each escapes its cells, so that text is never taken for markup or a formula.
"""

import csv
import dataclasses
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from itertools import chain
from typing import Any

import pydantic_core

from tracecli.output import terminal
from tracecli.output.terminal import safe

Rows = Iterable[Sequence[Any]]

_NARROWEST_CUT = 12
_WIDEST_PADDING = 100
_LONGEST_BRIEF_CELL = 2_000
_FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")
_MARKDOWN = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")


class Code(str):
    """A cell that Markdown shows as code."""


class Numeric(str):
    """A cell that lines up as a number does."""


def render(style: str, columns: Sequence[str], rows: Rows) -> Iterator[str]:
    return {"table": table, "json": _json_rows, "csv": _csv, "markdown": _markdown}[style](columns, rows)


def to_json(value: Any, indent: int | None = None) -> str:
    return _without_controls(json.dumps(_plain(value), ensure_ascii=False, indent=indent))


def json_lines(document: Any) -> Iterator[str]:
    """A dataclass or a dict as lines of indented JSON. An iterable field is written an item at a time."""
    parts = document if isinstance(document, dict) else _fields(document)
    yield "{"
    for number, (key, part) in enumerate(parts.items(), 1):
        comma = "," * (number < len(parts))
        if isinstance(part, str | dict) or not isinstance(part, Iterable):
            yield f'  "{key}": {_indented(part, 1)}{comma}'
            continue
        previous = None
        for item in part:
            yield f'  "{key}": [' if previous is None else f"    {previous},"
            previous = _indented(item, 2)
        yield f'  "{key}": []{comma}' if previous is None else f"    {previous}\n  ]{comma}"
    yield "}"


def _indented(value: Any, depth: int) -> str:
    try:
        # Many times faster than `json`, which indents in Python.
        text = _without_controls(pydantic_core.to_json(value, indent=2, inf_nan_mode="null").decode())
    except pydantic_core.PydanticSerializationError:  # such as half a surrogate pair in a file's name
        text = to_json(value, indent=2)
    return text.replace("\n", "\n" + "  " * depth)


def _without_controls(json_text: str) -> str:
    """JSON text with its remaining control characters escaped. JSON has the C0 controls escaped already."""
    if json_text.isascii() and "\x7f" not in json_text:
        return json_text
    return terminal.CONTROL.sub(lambda found: found[0] if found[0] == "\n" else f"\\u{ord(found[0]):04x}", json_text)


def code(text: object) -> str:
    """`text` as a Markdown code span. Only in code does GitHub leave `@name`, `#12` and addresses alone."""
    line = safe(text).strip()
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    padding = " " * ("`" in line)
    return line and f"{fence}{padding}{line}{padding}{fence}"


def brief_cell(value: Any) -> str | None:
    """A value as a short cell for a web page. Null stays None, since there it differs from empty text."""
    if value is None:
        return None
    return Numeric(value) if _is_number(value) else terminal.shorten(_text(value), _LONGEST_BRIEF_CELL)


def rounded(number: float | None, places: int) -> Decimal | None:
    """`number` rounded to `places`, with its trailing zeros, so that a column lines up."""
    return None if number is None else Decimal(f"{number:.{places}f}")


def abbreviated(number: int) -> str:
    """`number` in thousands, millions or billions."""
    size, unit = next(each for each in ((1e9, "B"), (1e6, "M"), (1e3, "k"), (0, "")) if abs(number) >= each[0])
    return Numeric(f"{number / size:.1f}{unit}" if size else number)


def percent(rate: float | None) -> str | None:
    """`rate` as a percentage, rounded down so that 100% means all."""
    return None if rate is None else Numeric(f"{int(round(100 * rate, 6))}%")


def table(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    """The lines of an aligned table.

    On a terminal, the widest columns are cut to fit; the first one, usually an id, last of all.
    """
    from rich.cells import cell_len, set_cell_size

    values = list(rows)
    lines = [[safe(_text(value)) for value in row] for row in (columns, *values)]
    numeric = [all(_is_number(row[n]) or row[n] is None for row in values) for n in range(len(columns))]
    widths = [max(cell_len(line[n]) for line in lines) for n in range(len(columns))]
    room = terminal.width()
    widths = [min(width, room or _WIDEST_PADDING) for width in widths]
    while room and sum(widths) + 2 * (len(widths) - 1) > room:
        widest = max(range(len(widths)), key=lambda n: 0 if n == 0 and widths[0] <= 40 else widths[n])
        if widths[widest] <= _NARROWEST_CUT or (widest == 0 and widths[0] <= 40):
            break
        widths[widest] -= 1

    def fit(cell: str, width: int, right: bool) -> str:
        if room and cell_len(cell) > width:
            return set_cell_size(cell, width - 1) + "…"
        padding = " " * (width - cell_len(cell))
        return padding + cell if right else cell + padding

    for number, line in enumerate(lines):
        text = "  ".join(map(fit, line, widths, numeric)).rstrip()
        yield text if number else terminal.paint(text, "bold")


def _json_rows(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    previous = None
    for row in rows:
        yield "[" if previous is None else f"  {previous},"
        previous = to_json(dict(zip(columns, row, strict=True)))
    yield "[]" if previous is None else f"  {previous}\n]"


def _csv(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    def cell(value: Any) -> str:
        text = safe(_text(value), keep="\n\t")
        return f"'{text}" if isinstance(value, str) and _FORMULA.match(value) else text  # or a spreadsheet runs it

    for row in chain([columns], rows):
        line = io.StringIO()
        csv.writer(line).writerow(map(cell, row))
        yield line.getvalue().removesuffix("\r\n")


def _markdown(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    def cell(value: Any) -> str:
        if isinstance(value, Code):
            return code(value).replace("|", r"\|")
        return _MARKDOWN.sub(r"\\\g<0>", safe(_text(value), keep="\n")).replace("\n", "<br>")

    def line(row: Sequence[Any]) -> str:
        return f"| {' | '.join(map(cell, row))} |"

    yield line(columns)
    yield line(["---"] * len(columns))
    yield from map(line, rows)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal | Numeric) and not isinstance(value, bool)


def _text(value: Any) -> str:
    if isinstance(value, list | tuple | dict | bool):
        return to_json(value)
    return "" if value is None else str(value if _is_number(value) else _plain(value))


def _fields(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def _plain(value: Any) -> Any:
    """`value` in JSON's types."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if dataclasses.is_dataclass(value):
        return _plain(_fields(value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value.isoformat() if isinstance(value, datetime | date | time) else str(value)
