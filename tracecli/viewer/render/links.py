"""The targets of links: the viewer's routes, or places inside a report. None means no link."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

from evaluators.rulebook.fingerprints import digest_of

PAGE_NUMBERS = ("page", "cases_page", "flaky_page", "traces_page", "changes_page", "revisions_page", "unmet_page")


@dataclass(frozen=True)
class SiteLinks:
    """The links of the live viewer, as seen from the page at `path` with `parameters`."""

    token: str
    path: str
    parameters: Mapping[str, str]
    live = True

    def to(self, path: str, anchor: str = "", /, **parameters: object) -> str:
        given = {name: value for name, value in parameters.items() if value not in (None, "")}
        query = urlencode(given | {"token": self.token}, quote_via=quote, safe="/:")
        return f"{path}?{query}{'#' * bool(anchor)}{anchor}"

    def here(self, anchor: str = "", /, **changes: object) -> str:
        return self.to(self.path, anchor, **{**self.parameters, **changes})

    def narrowed(self, anchor: str = "", /, **changes: object) -> str:
        """A link to this page with `changes`, and with each list back at its first page."""
        return self.here(anchor, **dict.fromkeys(PAGE_NUMBERS) | changes)

    def trace(self, trace_id: str, seq: int | None = None, anchor: str = "", q: str = "") -> str:
        """A link into a trace with no filter. What its page was searched for stays highlighted."""
        own = self.parameters if self.path == "/trace" else {}
        anchor = anchor or ("" if seq is None else f"e{seq}")
        return self.to("/trace", anchor, id=trace_id, at=seq, all=own.get("all"), q=q or own.get("find", own.get("q")))

    def label(self, trace_id: str, rule: str, stored: Mapping[str, Any] | None, then: str) -> str:
        """The address for a form that replaces the `stored` label, and `then` leads to another page."""
        seen = label_stamp(stored["label"], stored["note"] or "") if stored else None
        return self.to("/label", id=trace_id, rule=rule, seen=seen, then=then)

    def prefix(self, trace_id: str) -> str:
        """The prefix of the ids of a trace's elements, which is empty on a page of one trace."""
        return ""


@dataclass(frozen=True)
class ReportLinks:
    """The links inside a report of one file.

    `numbers` are those of the traces in the report, and `shown` their events there.
    """

    numbers: Mapping[str, int]
    shown: Mapping[str, Collection[int]]
    live = False

    def here(self, anchor: str = "", /, **changes: object) -> None:
        return None

    narrowed = here

    def trace(self, trace_id: str, seq: int | None = None, anchor: str = "", q: str = "") -> str | None:
        if trace_id not in self.numbers:
            return None
        return f"#{self.prefix(trace_id)}{f'e{seq}' if seq in self.shown[trace_id] else 'top'}"

    def prefix(self, trace_id: str) -> str:
        return f"t{self.numbers[trace_id]}-"


Links = SiteLinks | ReportLinks


def label_stamp(answer: str, note: str) -> str:
    """What stands for a label in an address."""
    return digest_of((answer, note))
