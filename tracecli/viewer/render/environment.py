"""The Jinja environment. Whatever a template prints is escaped, and its control characters are shown, not sent."""

from base64 import b64encode
from collections.abc import Mapping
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
from tracecli.output.terminal import count, shorten
from tracecli.viewer.render.markdown import inline_markdown, markdown
from tracecli.viewer.render.text import marked, plain, printable

_STATIC = sorted(files("tracecli.viewer").joinpath("static").iterdir(), key=lambda file: file.name)
_STYLE, _SCRIPT = (
    "".join(file.read_text(encoding="utf-8") for file in _STATIC if file.name.endswith(suffix))
    for suffix in (".css", ".js")
)


def _allowing(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


# The one style sheet and the one script, and nothing else from anywhere. The icon is a data URL.
POLICY = (
    f"default-src 'none'; style-src {_allowing(_STYLE)}; script-src {_allowing(_SCRIPT)}; img-src data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; require-trusted-types-for 'script'"
)


def render(template: str, zone: tzinfo | None = None, **values: object) -> str:
    """The HTML of `template`. Times are shown in `zone`, else in the local one."""
    return _TEMPLATES.get_template(template).render(values, zone=zone)


def _printable(value: object) -> object:
    if value is None:
        return ""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _seconds(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    for limit, unit, parts, names in ((3600, 1, 60, "ms"), (360_000, 60, 60, "hm")):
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
    "inline_markdown": inline_markdown,
    "markdown": markdown,
    "marked": marked,
    "abbreviated": lambda number: "" if number is None else tables.abbreviated(number),
    "plain": plain,
    "seconds": _seconds,
    "shorten": shorten,
    "violation_name": violation_name,
}
