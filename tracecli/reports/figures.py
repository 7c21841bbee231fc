"""The times, tokens and costs of an evaluation as a table."""

from collections.abc import Iterator
from dataclasses import replace

from replay import Evaluation, Figures
from tracecli.output import costs, tables
from tracecli.output.terminal import paint, safe
from tracecli.reports.sides import agent_on

_COLUMNS = ["seconds", "in model", "in tools", "calls", "tokens", "cost", "read→change", "approved by"]
_GROUP_KEYS = {"both": ["agent", "model"], "agent": ["agent"], "model": ["model"]}


def figure_table(evaluation: Evaluation, by: str) -> Iterator[str]:
    """The table's lines. `by` is `trace`, or what `groups` are grouped by. A column that no source gave is left out."""
    rows: list[list[object]]
    if by == "trace":
        columns = ["trace", *_COLUMNS]
        by_trace = {trace.trace_id: trace.figures for trace in evaluation.traces if trace.figures}
        rows, listed = [[trace_id, *_cells(figures)] for trace_id, figures in by_trace.items()], [*by_trace.values()]
    else:
        groups = [group for group in evaluation.groups if group.grouped_by == by]
        if len({group.driver for group in groups}) > 1:
            groups = [replace(group, agent=agent_on(group.driver, group.agent)) for group in groups]
            groups.sort(key=lambda group: group.driver or "")
        columns, listed = [*_GROUP_KEYS[by], "traces", "passed", *_COLUMNS], [group.figures for group in groups]
        rows = [
            [*(getattr(g, key) for key in _GROUP_KEYS[by]), g.traces, tables.percent(g.pass_rate), *_cells(g.figures)]
            for g in groups
        ]
    kept = [place for place in range(len(columns)) if any(row[place] is not None for row in rows)]
    yield from tables.table([columns[place] for place in kept], ([row[place] for place in kept] for row in rows))
    yield from (paint(safe(line), "dim") for line in costs.footnotes(listed))


def _cells(figures: Figures) -> list[object]:
    tokens = None if figures.input_tokens is None else round(figures.input_tokens + (figures.output_tokens or 0))
    return [
        *(tables.rounded(value, 1) for value in (figures.seconds, figures.model_seconds, figures.tool_seconds)),
        round(figures.tool_calls, 1),
        tokens,
        costs.cell(figures),
        tables.rounded(figures.context_to_change_seconds, 1),
        ", ".join(figures.approved_by) or None,
    ]
