"""Workflow commands, which GitHub Actions shows as annotations on a pull request."""

import re
from collections.abc import Iterator

from tracecli.output.terminal import safe
from tracecli.reports.base import Report
from tracestore.config.project import Project
from tracestore.git.repository import git

_LEVELS = {"fail": "error", "warn": "warning"}


def annotations(report: Report) -> Iterator[str]:
    prefix = git(Project.find().root, "rev-parse", "--show-prefix") or ""  # its paths are from the repository's root
    for check in report.notable_checks():
        place = f"file={_property(prefix + check.file)},line=1," if check.file else ""
        title = _property(f"{check.label}: {check.group}")
        message = "%0A".join(_escaped(line, "%") for line in (check.name, *check.details))
        yield f"::{_LEVELS.get(check.status, 'notice')} {place}title={title}::{message}"
    yield report.total()


def _property(text: str) -> str:
    return _escaped(text, "[%:,]")


def _escaped(text: str, special: str) -> str:
    return re.sub(special, lambda found: f"%{ord(found[0]):02X}", safe(text))
