"""The viewer's routes."""

from collections.abc import Callable, Mapping

from starlette.responses import Response

from tracecli.viewer.data.service import Viewer
from tracecli.viewer.pages import diff, label, overview, review, sql, trace
from tracecli.viewer.render.links import SiteLinks

PAGES: Mapping[str, Callable[[Viewer, SiteLinks], Response]] = {
    "/": overview.page,
    "/traces.csv": overview.csv,
    "/trace": trace.page,
    "/review": review.page,
    "/diff": diff.page,
    "/sql": sql.page,
    "/sql.csv": sql.csv,
}
# Each takes a POST, with the fields of its form.
FORMS: Mapping[str, Callable[[Viewer, SiteLinks, Mapping[str, str]], Response]] = {"/label": label.submit}
