"""The one thing that the viewer writes: a label, as `trace label` does."""

import threading
from collections.abc import Mapping
from typing import Literal

from starlette.responses import PlainTextResponse, RedirectResponse, Response

from replay.rules.labels import find_labels, give_label, withdraw_label
from tracecli.output import wording
from tracecli.viewer.data.service import Viewer
from tracecli.viewer.pages.parameters import choice
from tracecli.viewer.render.links import SiteLinks, label_stamp
from tracestore.errors import InputError

_ANSWERS: tuple[Literal["pass", "violate", "remove"], ...] = ("pass", "violate", "remove")
_LOCK = threading.Lock()


def submit(viewer: Viewer, links: SiteLinks, form: Mapping[str, str]) -> Response:
    """Store the label, and only `then` lead on, unless a script does that.

    One that the page had not `seen` is never replaced. The `ETag` is what to say was seen the next time.
    """
    trace_id, rule, then = (links.parameters.get(name, "") for name in ("id", "rule", "then"))
    if not (trace_id and rule and "answer" in form) or (then and not then.startswith(("/review?", "/trace?"))):
        raise InputError("That is no label.", "Reload the page.")
    answer, note = choice(form, "answer", _ANSWERS), form.get("note", "").replace("\r\n", "\n").strip()
    stamp = label_stamp(answer, note)
    with _LOCK:
        trace_id = viewer.resolve(trace_id)
        stored = next((each for each in find_labels(viewer.store, trace_id, rule) if each.trace_id == trace_id), None)
        if stored and (known := label_stamp(stored.label, stored.note)) not in (links.parameters.get("seen"), stamp):
            told = wording.right_answer(stored.label, "label", stored.note)
            text = f"Nothing was saved. Since this page was loaded, the trace was {told}\nAnswer again to replace that."
            return PlainTextResponse(text, 409, {"ETag": f'"{known}"'})
        if answer != "remove":
            give_label(viewer.store, trace_id, rule, answer, note, viewer.rules_dirs)
        elif stored:
            withdraw_label(viewer.store, trace_id, rule)
    return RedirectResponse(then, 303) if then else Response(status_code=204, headers={"ETag": f'"{stamp}"'})
