"""The review: each rule's precision, and its verdicts one after another."""

from dataclasses import replace

from starlette.responses import RedirectResponse, Response

from tracecli.viewer.data.review import reviewing
from tracecli.viewer.data.service import Viewer
from tracecli.viewer.data.transcript import Place
from tracecli.viewer.pages.parameters import choice, number
from tracecli.viewer.pages.responses import html
from tracecli.viewer.render.links import SiteLinks
from tracecli.viewer.render.transcript import TranscriptLayout


def page(viewer: Viewer, links: SiteLinks) -> Response:
    given, state = links.parameters, viewer.state()
    rule, verdict = given.get("rule"), choice(given, "verdict", ("violate", "pass"))
    trace_id = state.index.find(given["id"])[0] if "id" in given else None
    with reviewing(state.index, viewer.labels(state)) as review:
        accuracy = review.accuracy()
        if rule is None or state.problem:
            return html("rules.html", links, 200, state=state, accuracy=accuracy, unlabelled=review.unlabelled())
        state.evaluators.rulebook.require(rule, *accuracy)
        queue = review.queue(rule, verdict, trace_id)
    if queue.current and not trace_id:  # so that Back and a reload show the same trace, once it has a label
        return RedirectResponse(links.here(id=queue.current["trace_id"]), 303)
    reading = None
    if queue.current and (result := state.index.result(queue.current["trace_id"])):
        result = replace(result, violations=[each for each in result.violations if each.rule == rule])
        place = Place(page=number(given, "page", 1), extent="context")
        transcript = viewer.transcript(state, result.trace_id, result, place)
        reading = TranscriptLayout(transcript, state.evaluators, links)
    found = {"figures": accuracy.get(rule), "queue": queue, "reading": reading}
    return html("review.html", links, 200, state=state, rule=rule, verdict=verdict, **found)
