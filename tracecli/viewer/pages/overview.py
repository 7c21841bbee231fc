"""The overview, and its traces as CSV."""

from collections.abc import Mapping
from dataclasses import asdict, fields

from starlette.responses import Response

from tracecli.viewer.data.overview import SORTS, Filters, Order, Side, choices, filtered
from tracecli.viewer.data.paging import Page
from tracecli.viewer.data.service import Viewer
from tracecli.viewer.data.sql import csv_chunks
from tracecli.viewer.pages.parameters import choice, number
from tracecli.viewer.pages.responses import csv_download, html
from tracecli.viewer.render.links import SiteLinks
from tracestore.errors import InputError

_TRACES, _CASES, _FLAKY = 50, 15, 10  # on a page
_SIDES: tuple[Side, ...] = ("agent", "model")


def page(viewer: Viewer, links: SiteLinks) -> Response:
    given, state = links.parameters, viewer.state()
    filters, order, by = _filters(given), _order(given), choice(given, "by", _SIDES)
    pages = {name: number(given, name, 1) for name in ("page", "cases_page", "flaky_page")}
    search = viewer.search(state, filters.q) if filters.q and state.traces else None
    common: dict[str, object] = {"state": state, "search": search, "order": order, "by": by, "store": viewer.store.path}
    common |= {"filters": asdict(filters), "is_filtered": filters != Filters(), "choices": choices(state.index)}
    try:
        with filtered(state.index, filters, state.evaluators.project, search.hits if search else ()) as overview:
            found = {
                "totals": overview.totals,
                "series": overview.series(None),
                "rules": overview.rules(),
                "grid": overview.grid(by, pages["cases_page"], _CASES),
                "flaky": Page.of(overview.flaky(), pages["flaky_page"], _FLAKY),
                "traces": overview.traces(order, pages["page"], _TRACES),
            }
    except InputError as error:
        return html("overview.html", links, 400, **common, error=str(error))
    return html("overview.html", links, 200, **common, **found, error=None)


def csv(viewer: Viewer, links: SiteLinks) -> Response:
    """The filtered traces. It waits for every verdict and the whole search, since a file cannot say what it lacks."""
    filters, order = _filters(links.parameters), _order(links.parameters)
    state = viewer.state(complete=True)
    if state.problem and (filters.verdict or filters.rule or filters.findings):
        raise InputError(state.problem)
    hits = viewer.search(state, filters.q, complete=True).hits if filters.q and state.traces else ()
    with filtered(state.index, filters, state.evaluators.project, hits) as overview:
        return csv_download("traces.csv", csv_chunks(*overview.export(order)))


def _filters(given: Mapping[str, str]) -> Filters:
    values = {field.name: given.get(field.name, "") for field in fields(Filters)}
    values |= {name: choice(given, name, ("", "1")) for name in ("findings", "empty")}
    return Filters(**values | {name: values[name].strip() for name in ("q", "since", "until")})


def _order(given: Mapping[str, str]) -> Order:
    return Order(choice(given, "sort", list(SORTS)), choice(given, "order", ("desc", "asc")) == "asc")
