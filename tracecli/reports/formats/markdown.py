"""Markdown, short enough for a comment on a pull request unless everything is asked for."""

from collections.abc import Iterator

from tracecli.output.tables import code
from tracecli.reports.base import MOST_LISTED, Report

_MOST_CHARACTERS = 50_000  # a comment on GitHub holds 65,536


def markdown(report: Report) -> Iterator[str]:
    yield from (f"### {'✅' if report.result.ok else '❌'} `trace {report.command}`", "", report.total())
    for block in report.markdown_opening():
        yield from ("", *block)
    room, left_out = _MOST_CHARACTERS, 0
    for number, check in enumerate(report.notable_checks()):
        if not left_out:
            lines = [f"- **{check.label}** {code(check.group)} {code(check.name)} {code(check.title or '')}".rstrip()]
            lines += (f"  - {line}" for line in report.details(check, code))
            room -= sum(map(len, lines))
        yield from [] if number else [""]
        if not report.everything and (number >= MOST_LISTED or room < 0):
            left_out += 1
        else:
            yield from lines
    if left_out:
        yield f"- … and {left_out:,} more"
    for table in report.markdown_tables():
        yield from ("", *table)
