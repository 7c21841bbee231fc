"""The registry of report formats. A new one is added here, and to `--format` in `commands/options.py`."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from tracecli.output import tables
from tracecli.reports.base import Report
from tracecli.reports.formats.github import annotations
from tracecli.reports.formats.junit import junit
from tracecli.reports.formats.markdown import markdown


class Reporter(NamedTuple):
    """A format: how it renders any report as lines, and the suffix of `--output` that chooses it."""

    render: Callable[[Report], Iterable[str]]
    suffix: str | None = None


REPORTERS = {
    "text": Reporter(Report.text),
    "json": Reporter(lambda report: tables.json_lines(report.json()), ".json"),
    "csv": Reporter(lambda report: tables.render("csv", *report.rows()), ".csv"),
    "markdown": Reporter(markdown, ".md"),
    "junit": Reporter(junit, ".xml"),
    "github": Reporter(annotations),
}
