"""The result of `trace stats`: as exact rows for programs, and as a table with bars for people."""

from collections.abc import Iterator
from dataclasses import astuple, fields
from itertools import zip_longest

from replay.stats.stats import Stats, Sums
from tracecli.output import costs, tables, terminal
from tracecli.output.tables import Numeric
from tracecli.output.terminal import count, paint, safe

_SPENT = ("traces", "tokens", "cost", "mean", "active", "friction", "violated")
_RATES = ("traces", "judged", "violated", "rate")
_NARROWEST_BAR, _WIDEST_BAR = 4, 20
_EIGHTHS = " ▏▎▍▌▋▊▉"


def stats_lines(stats: Stats, style: str) -> Iterator[str]:
    if style in ("json", "csv"):
        columns = [*stats.keys, *(field.name for field in fields(Sums))]
        yield from tables.render(style, columns, ([*key, *astuple(sums)] for key, sums in stats.groups.items()))
        return
    if not stats.groups:
        return
    by_rule = "rule" in stats.keys
    columns, cells = ([*stats.keys, *_RATES], _rates) if by_rule else ([*stats.keys, *_SPENT], _spent)
    rows = [[*(tables.Code(value or "(unknown)") for value in key), *cells(sums)] for key, sums in stats.groups.items()]
    rows.append(["all", *[None] * (len(stats.keys) - 1), *cells(stats.total)])
    if style == "table" and (width := terminal.width()):
        *_, total = tables.table([*columns, ""], [[*row, "|"] for row in rows])
        bars = _bars(stats, max(_NARROWEST_BAR, min(_WIDEST_BAR, width - len(total))))
        columns, rows = [*columns, ""], [[*row, bar] for row, bar in zip_longest(rows, bars)]
    yield from tables.render(style, columns, rows)
    for line in () if by_rule else _footnotes(stats.total):
        yield from ("", tables.code(line)) if style == "markdown" else [paint(safe(line), "dim")]


def _spent(sums: Sums) -> list[object]:
    def dollars(amount: float | None) -> str | None:
        if amount is None:
            return None
        shown = f"{amount:.4f}" if 0 < amount < 0.01 else f"{amount:,.2f}"
        return Numeric(costs.marked(f"${shown}", sums.cost_estimated, sums.unpriced_models))

    tokens = None if sums.input_tokens is None else tables.abbreviated(sums.input_tokens + (sums.output_tokens or 0))
    active = None if sums.active_seconds is None else _duration(sums.active_seconds)
    violated = Numeric(f"{sums.violated:,}/{sums.judged:,}") if sums.judged else None
    return [sums.traces, tokens, dollars(sums.cost), dollars(sums.mean_cost), active, sums.friction, violated]


def _rates(sums: Sums) -> list[object]:
    return [sums.traces, sums.judged, sums.violated, None if sums.rate is None else Numeric(f"{sums.rate:.1%}")]


def _bars(stats: Stats, width: int) -> Iterator[str]:
    """A bar for each group: its rate, else its cost, or where nothing has a cost its number of traces."""
    measure = "rate" if "rule" in stats.keys else "cost" if stats.total.cost else "traces"
    values = [getattr(sums, measure) or 0 for sums in stats.groups.values()]
    greatest = max(values)
    for value in values:
        whole, eighths = divmod(max(1, round(8 * width * value / greatest)) if value > 0 else 0, 8)
        yield ("█" * whole + _EIGHTHS[eighths]).rstrip()


def _footnotes(total: Sums) -> Iterator[str]:
    yield from costs.footnotes([total])
    if total.empty:
        yield f"Means and rates leave out {count(total.empty, 'trace')} with no prompt and no tool call."


def _duration(seconds: float) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    return Numeric(f"{hours:,}h {minutes:02}m" if hours else f"{minutes}m" if seconds >= 60 else f"{seconds:.0f}s")
