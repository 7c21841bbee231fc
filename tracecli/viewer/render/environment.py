"""The Jinja environment. Whatever a template prints is escaped, and its control characters are shown, not sent."""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime, tzinfo
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from replay.evaluation.results import violation_name
from tracecli.output import costs, tables, wording
from tracecli.output.terminal import count, safe, shorten

_STYLE, _SCRIPT = (
    files("tracecli.viewer").joinpath("static", name).read_text(encoding="utf-8") for name in ("style.css", "script.js")
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def _allowing(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


# The one style sheet and the one script, and nothing else from anywhere. The icon is a data URL.
POLICY = (
    f"default-src 'none'; style-src {_allowing(_STYLE)}; script-src {_allowing(_SCRIPT)}; img-src data:; "
    "form-action 'self'; base-uri 'none'; require-trusted-types-for 'script'"
)


def render(template: str, zone: tzinfo | None = None, **values: object) -> str:
    """The HTML of `template`. Times are shown in `zone`, else in the local one."""
    return _TEMPLATES.get_template(template).render(values, zone=zone)


def plain(text: str) -> str:
    """A program's output without its colours, and with one kind of line end."""
    return _COLOUR.sub("", text).replace("\r\n", "\n")


def _printable(value: object) -> object:
    if value is None:
        return ""
    return safe(value, keep="\n\t") if isinstance(value, str) and not isinstance(value, Markup) else value


def _seconds(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    for limit, unit, parts, names in ((3600, 1, 60, "ms"), (86400, 60, 60, "hm")):
        if (whole := round(seconds / unit)) * unit < limit:
            return f"{whole // parts}{names[0]} {whole % parts:02}{names[1]}"
    return f"{seconds / 86400:,.1f} days"


def _dollars(cost: float | None, row: Mapping[str, Any] | None = None) -> str:
    """A cost, with the marks that its `row` has."""
    if cost is None:
        return ""
    amount = f"${cost:,.{2 if abs(cost) >= 1 or not cost else 4}f}"
    return costs.marked(amount, row["cost_estimated"], row["unpriced_models"]) if row else amount


@pass_context
def _moment(context: Context, moment: datetime | None, seconds: bool = False) -> str:
    if not moment:
        return ""
    with suppress(OverflowError, ValueError):  # at the calendar's very ends
        moment = moment.astimezone(context["zone"])
    return f"{moment:%Y-%m-%d %H:%M{':%S' * seconds}}"


def _pieces(text: str, wanted: str) -> Iterator[tuple[str, bool]]:
    """`text` in pieces, each with whether it is what is searched for."""
    parts = re.split(f"({re.escape(wanted)})", text, flags=re.IGNORECASE) if wanted else [text]
    return ((part, number % 2 == 1) for number, part in enumerate(parts))


_TEMPLATES = Environment(
    loader=PackageLoader("tracecli.viewer"),
    autoescape=True,
    finalize=_printable,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {"style": Markup(_STYLE), "script": Markup(_SCRIPT), "policy": POLICY, "wording": wording}
_TEMPLATES.tests["numeric"] = lambda cell: isinstance(cell, tables.Numeric)
_TEMPLATES.filters |= {
    "counted": count,
    "dollars": _dollars,
    "moment": _moment,
    "number": lambda number: "" if number is None else f"{number:,}",
    "percent": tables.percent,
    "pieces": _pieces,
    "plain": plain,
    "seconds": _seconds,
    "shorten": shorten,
    "violation_name": violation_name,
}
