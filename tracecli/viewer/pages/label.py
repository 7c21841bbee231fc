"""The one thing that the viewer writes: a label, as `trace label` does."""

import threading
from collections.abc import Mapping
from typing import Literal

from starlette.responses import RedirectResponse, Response

from replay.rules.labels import find_labels, give_label, withdraw_label
from tracecli.output import wording
from tracecli.viewer.data.service import Viewer
from tracecli.viewer.pages.parameters import choice
from tracecli.viewer.render.links import SiteLinks, label_stamp
from tracestore.errors import InputError

_ANSWERS: tuple[Literal["pass", "violate", "remove"], ...] = ("pass", "violate", "remove")
_LOCK = threading.Lock()


def submit(viewer: Viewer, links: SiteLinks, form: Mapping[str, str]) -> Response:
    """Store the label, and only then lead on. One that the page had not `seen` is never replaced."""
    trace_id, rule, then = (links.parameters.get(name, "") for name in ("id", "rule", "then"))
    if not (trace_id and rule and "answer" in form and then.startswith(("/review?", "/trace?"))):
        raise InputError("That is no label.", "Reload the page.")
    answer, note = choice(form, "answer", _ANSWERS), form.get("note", "").replace("\r\n", "\n").strip()
    with _LOCK:
        trace_id = viewer.resolve(trace_id)
        stored = next((each for each in find_labels(viewer.store, trace_id, rule) if each.trace_id == trace_id), None)
        known = links.parameters.get("seen"), label_stamp(answer, note)
        if stored and label_stamp(stored.label, stored.note) not in known:
            told = wording.right_answer(stored.label, "label", stored.note)
            raise InputError(f"Since this page was loaded, the trace was {told}", "Reload the page to replace that.")
        if answer != "remove":
            give_label(viewer.store, trace_id, rule, answer, note, viewer.rules_dirs)
        elif stored:
            withdraw_label(viewer.store, trace_id, rule)
    return RedirectResponse(then, 303)
