"""JUnit XML, with no time stamp or host name, so that the same input gives the same bytes."""

import re
from collections import Counter
from collections.abc import Iterator
from xml.etree import ElementTree

from tracecli.reports.report import Check, Report, Status
from tracecli.terminal import safe

_SKIPPED: tuple[Status, ...] = ("skip", "known")
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


def junit(report: Report) -> Iterator[str]:
    name = f"trace {report.command}"
    # Some readers take a suite with no test for a failure.
    checks = list(report.all_checks()) or [Check("pass", "pass", name, "all", [report.total()])]
    statuses = Counter(check.status for check in checks)
    skipped = sum(statuses[status] for status in _SKIPPED)
    totals = {"tests": len(checks), "failures": statuses["fail"], "errors": 0, "skipped": skipped}
    attributes = {"name": name} | {key: str(value) for key, value in totals.items()}
    attributes["time"] = f"{sum(check.seconds or 0 for check in checks):.3f}"
    root = ElementTree.Element("testsuites", attributes)
    suite = ElementTree.SubElement(root, "testsuite", attributes)
    seen: Counter[tuple[str, str]] = Counter()
    for check in checks:
        seen[check.group, check.name] += 1
        _add(suite, check, seen[check.group, check.name])
    ElementTree.indent(root)
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    # In XML's own way, or printing would change the text to keep it from GitHub's runner.
    yield ElementTree.tostring(root, encoding="unicode").replace("##[", "##&#91;").replace("::", "&#58;:")


def _add(suite: ElementTree.Element, check: Check, nth: int) -> None:
    """Readers merge the tests that share a name, so repeats are numbered."""
    name = (check.name or check.group) + f" ({nth})" * (nth > 1)
    case = ElementTree.SubElement(suite, "testcase", classname=_text(check.group), name=_text(name))
    if check.file:
        case.set("file", _text(check.file))
    case.set("time", f"{check.seconds or 0:.3f}")
    message = _text(": ".join([check.label, *check.details[:1]]))
    details = "\n".join(map(_text, check.details))
    if check.status == "fail":
        ElementTree.SubElement(case, "failure", message=message, type=check.label).text = details
        return
    if check.status in _SKIPPED:
        ElementTree.SubElement(case, "skipped", message=message)
    if details:
        ElementTree.SubElement(case, "system-out").text = details


def _text(text: str) -> str:
    return _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], safe(text))
