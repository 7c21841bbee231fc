"""The Diff page."""

from typing import Any

from starlette.responses import Response

from tracecli.reports.diff import DiffReport, revised_parts
from tracecli.viewer.data.paging import Page
from tracecli.viewer.data.service import NothingCommittedError, Viewer
from tracecli.viewer.pages.parameters import number
from tracecli.viewer.pages.responses import html
from tracecli.viewer.render.links import SiteLinks

_ROWS = 50  # of each list, on a page


def page(viewer: Viewer, links: SiteLinks) -> Response:
    try:
        state, diff = viewer.diff()
    except NothingCommittedError:
        return html("diff.html", links, 200, committed=False)
    if not diff:
        return html("diff.html", links, 200, committed=True, diff=None, state=state)
    given, report = links.parameters, DiffReport(diff, everything=False)
    rule = given.get("rule")
    flips = [flip for flip in diff.flips if rule in (None, flip.rule)]
    flips.sort(key=lambda flip: (flip.effect != "regressed", flip.effect == "fixed"))
    changes = [each for each in report.changes if rule in (None, each.violation.rule)]
    revisions = [each for each in diff.revisions if rule in (None, each.new.rule)]
    unmet = [each for each in diff.unmet_labels if rule in (None, each.rule)]
    lists: dict[str, Page[Any]] = {
        "flips": Page.of(flips, number(given, "page", 1), _ROWS),
        "trace_flips": Page.of([] if rule else diff.trace_flips, number(given, "traces_page", 1), _ROWS),
        "changes": Page.of(changes, number(given, "changes_page", 1), _ROWS),
        "revisions": Page.of(revisions, number(given, "revisions_page", 1), _ROWS),
        "unmet": Page.of(unmet, number(given, "unmet_page", 1), _ROWS),
    }
    facts = state.index.facts([each.trace_id for listed in lists.values() for each in listed.items])
    found = {"diff": diff, "report": report, "facts": facts, "revised_parts": revised_parts}
    return html("diff.html", links, 200, committed=True, state=state, rule=rule, **found, **lists)
