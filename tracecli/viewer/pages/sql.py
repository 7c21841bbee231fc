"""The SQL page, and a query's rows as CSV."""

from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from starlette.responses import Response

from tracecli.viewer.data.console import verdict_views_in
from tracecli.viewer.data.paging import Page
from tracecli.viewer.data.service import SOON, Viewer, soon
from tracecli.viewer.pages.parameters import number
from tracecli.viewer.pages.responses import csv_download, html
from tracecli.viewer.render import examples
from tracecli.viewer.render.links import SiteLinks
from tracestore import TraceError

_ROWS = 100  # on a page


def page(viewer: Viewer, links: SiteLinks) -> Response:
    given, state = links.parameters, viewer.now()
    sql, wanted = given.get("q", "").replace("\r\n", "\n"), number(given, "page", 1)
    scored, answer, error, schema = None, None, None, []
    try:
        if sql.strip():
            scored = soon(state) if verdict_views_in(sql, state) else None
            answer = viewer.console.rows(scored or state, sql, afresh="page" not in given)
    except TraceError as refusal:
        error = str(refusal)
    with suppress(TraceError):  # a query that needs what is broken will say what that is
        schema = viewer.console.schema(state, SOON)
    rows = Page.of(answer.rows if answer else [], wanted, _ROWS)
    found = {"scored": scored, "answer": answer, "rows": rows, "error": error, "schema": schema}
    asked = {"sql": sql, "seconds": viewer.console.seconds, "examples": examples.QUERIES}
    return html("sql.html", links, 400 if error else 200, **asked, **found)


def csv(viewer: Viewer, links: SiteLinks) -> Response:
    sql, state = links.parameters.get("q", ""), viewer.now()
    state = viewer.state(complete=True) if verdict_views_in(sql, state) else state
    return csv_download("query.csv", _chunks(viewer.console.csv(state, sql)))


def _chunks(file: IO[str]) -> Iterator[str]:
    with file:
        while chunk := file.read(1 << 20):
            yield chunk
