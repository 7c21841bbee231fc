"""JUnit XML, with no time stamp or host name, so that the same input gives the same bytes."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from tempfile import SpooledTemporaryFile
from xml.etree import ElementTree

from tracecli.output.terminal import safe
from tracecli.reports.base import Check, Report, Status

_SKIPPED: tuple[Status, ...] = ("skip", "known")
_MOST_IN_MEMORY = 16 << 20
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


def junit(report: Report) -> Iterator[str]:
    name, checks = f"trace {report.command}", report.all_checks()
    # Some readers take a suite with no test for a failure.
    first = next(checks, None) or Check("pass", "pass", name, "all", [report.total()])
    statuses: Counter[Status] = Counter()
    seen: Counter[tuple[str, str]] = Counter()
    seconds = 0.0
    # The totals come first, and the tests may be too many to keep in memory.
    with SpooledTemporaryFile(_MOST_IN_MEMORY, "w+", encoding="utf-8", newline="\n") as cases:
        for check in chain([first], checks):
            statuses[check.status] += 1
            seen[check.group, check.name] += 1
            seconds += check.seconds or 0
            ElementTree.indent(case := _case(check, seen[check.group, check.name]), level=2)
            # In XML's own way, or printing would change the text to keep it from GitHub's runner.
            text = ElementTree.tostring(case, encoding="unicode").replace("##[", "##&#91;").replace("::", "&#58;:")
            cases.write(f"    {text}\n")
        attributes = (
            f'name="{name}" tests="{statuses.total()}" failures="{statuses["fail"]}" errors="0" '
            f'skipped="{sum(statuses[status] for status in _SKIPPED)}" time="{seconds:.3f}"'
        )
        yield '<?xml version="1.0" encoding="UTF-8"?>'
        yield from (f"<testsuites {attributes}>", f"  <testsuite {attributes}>")
        cases.seek(0)
        yield from (line.removesuffix("\n") for line in cases)
    yield from ("  </testsuite>", "</testsuites>")


def _case(check: Check, nth: int) -> ElementTree.Element:
    """A check as a test case. Readers merge the tests that share a name, so repeats are numbered."""
    name = (check.name or check.group) + f" ({nth})" * (nth > 1)
    case = ElementTree.Element("testcase", classname=_text(check.group), name=_text(name))
    if check.file:
        case.set("file", _text(check.file))
    case.set("time", f"{check.seconds or 0:.3f}")
    message = _text(": ".join([check.label, *check.details[:1]]))
    details = "\n".join(map(_text, check.details))
    if check.status == "fail":
        ElementTree.SubElement(case, "failure", message=message, type=check.label).text = details
        return case
    if check.status in _SKIPPED:
        ElementTree.SubElement(case, "skipped", message=message)
    if details:
        ElementTree.SubElement(case, "system-out").text = details
    return case


def _text(text: str) -> str:
    return _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], safe(text))
