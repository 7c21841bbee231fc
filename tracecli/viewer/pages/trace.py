"""The page of one trace."""

from concurrent.futures import ThreadPoolExecutor

from starlette.responses import Response

from tracecli.viewer.data.glance import KINDS, Glance, events_of
from tracecli.viewer.data.refresh import State
from tracecli.viewer.data.service import Viewer
from tracecli.viewer.data.transcript import Place
from tracecli.viewer.pages.parameters import choice, number
from tracecli.viewer.pages.responses import html
from tracecli.viewer.render.links import SiteLinks
from tracecli.viewer.render.transcript import TranscriptLayout
from tracestore.errors import InputError, QueryError


def page(viewer: Viewer, links: SiteLinks) -> Response:
    given = links.parameters
    if not (prefix := given.get("id")):
        raise InputError("The address names no trace.", "Choose one from the overview.")
    at, file = number(given, "at", 0) if given.get("at") else None, given.get("file", "")
    show = "files" if file else choice(given, "show", ("", *KINDS))
    page, find = number(given, "page", 1), given.get("find", "").strip()
    place = Place(at, page, everything=given.get("all") == "1", find=find, wanted=given.get("q", ""))
    with ThreadPoolExecutor(1) as aside:  # the glance takes longer than the rest, and only a filter must wait for it
        glancing = aside.submit(_glance, viewer, state := viewer.now(), prefix)
        place = place._replace(only=events_of(glancing.result()[0], show, file)) if show else place
        state, result = viewer.result(state, prefix)
        reading = TranscriptLayout(viewer.transcript(state, prefix, result, place), state.evaluators, links)
    glance, trouble = glancing.result()
    found = {"glance": glance, "trouble": trouble, "kinds": KINDS, "show": show, "file": file}
    return html("trace.html", links, 200, state=state, reading=reading, **found)


def _glance(viewer: Viewer, state: State, prefix: str) -> tuple[Glance, str | None]:
    """The glance, or why there is none. The trace can be read without it."""
    try:
        return viewer.glance(state, prefix), None
    except QueryError as error:
        return {}, str(error)
