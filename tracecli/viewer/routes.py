"""The viewer's routes, each from its parameters to its page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, fields
from itertools import islice
from typing import TypeVar

from starlette.responses import Response, StreamingResponse

from tracecli.output import tables
from tracecli.reports.diff import DiffReport
from tracecli.viewer.data.overview import ORDERS, Filters, Side, choices, filtered
from tracecli.viewer.data.paging import Page
from tracecli.viewer.data.service import NothingCommittedError, Viewer
from tracecli.viewer.data.sql import ROWS_PER_PAGE
from tracecli.viewer.data.transcript import Place
from tracecli.viewer.render import examples
from tracecli.viewer.render.environment import render
from tracecli.viewer.render.links import SiteLinks
from tracecli.viewer.render.transcript import TranscriptLayout
from tracestore import TraceError
from tracestore.errors import InputError, suggest

Choice = TypeVar("Choice", bound=str)

_TRACES, _CASES, _FLAKY, _FLIPS = 50, 15, 10, 50  # on a page
_SIDES: tuple[Side, ...] = ("agent", "model")


class Routes:
    """The handlers of the viewer's addresses."""

    def __init__(self, viewer: Viewer, sql_seconds: float, label_options: Sequence[str]) -> None:
        self._viewer, self._sql_seconds, self._label_options = viewer, sql_seconds, label_options

    def routes(self) -> dict[str, Callable[[SiteLinks], Response]]:
        return {"/": self.overview, "/traces.csv": self.csv, "/trace": self.trace, "/diff": self.diff, "/sql": self.sql}

    def overview(self, links: SiteLinks) -> Response:
        given, state = links.parameters, self._viewer.state()
        filters, order, by = _filters(given), _choice(given, "sort", list(ORDERS)), _choice(given, "by", _SIDES)
        pages = {name: _number(given, name, 1) for name in ("page", "cases_page", "flaky_page")}
        search = self._viewer.search(state, filters.q) if filters.q and state.traces else None
        common: dict[str, object] = {"state": state, "search": search, "order": order, "by": by}
        common["store"] = self._viewer.store.path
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

    def csv(self, links: SiteLinks) -> Response:
        """The filtered traces as CSV.

        It waits for every verdict and the whole search, since a file cannot say that it is unfinished.
        """
        filters, order = _filters(links.parameters), _choice(links.parameters, "sort", list(ORDERS))
        state = self._viewer.state(complete=True)
        if state.problem:
            raise InputError(state.problem)
        hits = self._viewer.search(state, filters.q, complete=True).hits if filters.q and state.traces else ()
        with filtered(state.index, filters, state.evaluators.project, hits) as overview:
            lines = tables.render("csv", *overview.export(order))
        headers = {"Content-Disposition": 'attachment; filename="traces.csv"'}
        return StreamingResponse(_chunks(lines), headers=headers, media_type="text/csv")

    def trace(self, links: SiteLinks) -> Response:
        given = links.parameters
        if not given.get("id"):
            raise InputError("The address names no trace.", "Choose one from the overview.")
        at = _number(given, "at", 0) if given.get("at") else None
        place = Place(at, _number(given, "page", 1), everything=given.get("all") == "1")
        state, transcript = self._viewer.transcript(given["id"], place)
        reading = TranscriptLayout(transcript, state.evaluators, links, self._label_options)
        return html("trace.html", links, 200, state=state, reading=reading, wanted=given.get("q", ""))

    def diff(self, links: SiteLinks) -> Response:
        try:
            state, diff = self._viewer.diff()
        except NothingCommittedError:
            return html("diff.html", links, 200, committed=False)
        if not diff:
            return html("diff.html", links, 200, committed=True, diff=None, state=state)
        rule = links.parameters.get("rule")
        flips = [flip for flip in diff.flips if rule in (None, flip.rule)]
        flips.sort(key=lambda flip: (flip.effect != "regressed", flip.effect == "fixed"))
        changes = [change for change in diff.violation_changes if rule in (None, change.violation.rule)]
        lists = {
            "flips": Page.of(flips, _number(links.parameters, "page", 1), _FLIPS),
            "trace_flips": Page.of(
                [] if rule else diff.trace_flips, _number(links.parameters, "traces_page", 1), _FLIPS
            ),
            "changes": Page.of(changes, _number(links.parameters, "changes_page", 1), _FLIPS),
        }
        report = DiffReport(diff, everything=False)
        return html("diff.html", links, 200, committed=True, diff=diff, state=state, report=report, rule=rule, **lists)

    def sql(self, links: SiteLinks) -> Response:
        sql, page = links.parameters.get("q", "").replace("\r\n", "\n"), _number(links.parameters, "page", 1)
        state, scored, answer, error, schema = self._viewer.now(), None, None, None, []
        try:
            if sql.strip():
                scored, answer = self._viewer.query(state, sql, page, self._sql_seconds, tables.brief_cell)
        except TraceError as refusal:
            error = str(refusal)
        with suppress(TraceError):  # a query that needs what is broken will say what that is
            schema = self._viewer.schema(state)
        asked = {"sql": sql, "page": page, "start": (page - 1) * ROWS_PER_PAGE, "seconds": self._sql_seconds}
        found = {"scored": scored, "answer": answer, "error": error, "schema": schema}
        return html("sql.html", links, 400 if error else 200, **asked, **found, examples=examples.QUERIES)


def html(template: str, links: SiteLinks | None, status: int, **values: object) -> Response:
    page = render(template, None, links=links, **values)
    return Response(page.encode(errors="backslashreplace"), status, media_type="text/html")


def _filters(given: Mapping[str, str]) -> Filters:
    values = {field.name: given.get(field.name, "") for field in fields(Filters)}
    return Filters(**values | {name: values[name].strip() for name in ("q", "since", "until")})


def _choice(given: Mapping[str, str], name: str, known: Sequence[Choice]) -> Choice:
    """The value of a parameter that must be among `known`, by default the first."""
    value = given.get(name, known[0])
    if not (chosen := [choice for choice in known if choice == value]):
        raise InputError(f"`{name}` cannot be '{value}'.", suggest(value, known))
    return chosen[0]


def _number(given: Mapping[str, str], name: str, least: int) -> int:
    value = given.get(name, str(least))
    if not (value.isascii() and value.isdigit() and len(value) < 10 and int(value) >= least):
        raise InputError(f"`{name}` cannot be '{value}'.", f"Give a whole number from {least} on.")
    return int(value)


def _chunks(lines: Iterator[str]) -> Iterator[str]:
    while chunk := list(islice(lines, 2_000)):
        yield "\n".join(chunk) + "\n"
