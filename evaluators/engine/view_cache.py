"""The cached rows of shared views. A view is loaded only if the cache has it for all the traces in scope."""

import threading
from collections.abc import Collection, Sequence

from evaluators.engine.cohorts import Cohorts, Part
from evaluators.rulebook.definitions import Definition
from evaluators.rulebook.evaluators import Evaluators
from evaluators.rulebook.profiles import Profile
from tracestore.query.connection import Connection
from tracestore.query.snapshot import Snapshot
from tracestore.query.sqltext import identifier

# These take about as long to write as to make, serve only one view that is kept, or have no row for a trace.
NOT_WORTH_KEEPING = {
    "acting_calls",
    "answers",
    "busy_spans",
    "clauses",
    "exchanges",
    "grouped_figures",
    "intents",
    "model_calls",
    "standings",
    "unused_traces",
    "utterances",
}


class ViewCache:
    """What the cache has of some `views`, with the parameters of one profile. Any thread may use it."""

    def __init__(
        self, snapshot: Snapshot, evaluators: Evaluators, profile: Profile, views: Sequence[Definition]
    ) -> None:
        self._snapshot, self._views, self._lock = snapshot, views, threading.Lock()
        self._cohorts = Cohorts(snapshot, has_cases=bool(evaluators.cases.rows))
        self._fingerprints = {view.name: evaluators.fingerprints.of([view], profile) for view in views}
        self._parts: list[Part] | None = None

    def mark(self, view: Definition) -> str:
        """A name for the rows that `view` has now."""
        return f"{self._cohorts.whole.name}.{self._fingerprints[view.name].digest}"

    def load(self, connection: Connection, view: Definition) -> bool:
        """Make the view's table from the cache, if it has all of the rows."""
        fingerprint, cohorts = self._fingerprints[view.name], self._cohorts
        copies = cohorts.find_whole(fingerprint)
        is_complete = bool(copies)
        if not copies and cohorts.has_any(fingerprint) and not self._missing(connection, view):
            copies = cohorts.find(connection, fingerprint, parts := self._divided(connection))
            is_complete = 0 < sum(len(copy.parts) for copy in copies) == len(parts)  # one may have been damaged
        if is_complete:
            connection.execute(f"CREATE OR REPLACE TABLE {identifier(view.name)} AS {cohorts.rows_of(copies)}")
        for copy in copies:
            copy.file.unlink()
        return is_complete

    def save(self, connection: Connection, view: Definition) -> None:
        if view.name in NOT_WORTH_KEEPING:
            return
        rows, fingerprint = f"FROM {identifier(view.name)}", self._fingerprints[view.name]
        if file := self._cohorts.keep(connection, fingerprint, rows, self._cohorts.whole):
            file.unlink()

    def gaps(self, words: Collection[str]) -> tuple[list[str], str, str] | None:
        """The views that a query with these `words` needs, and that the cache has but for a few traces.

        With them come conditions for those few, and for all of the traces.
        """
        needed, names, lacking = set(words), [], set[Part]()
        for view in reversed(self._views):
            fingerprint = self._fingerprints[view.name]
            if view.name.lower() not in needed or self._cohorts.has_whole(fingerprint):
                continue
            if self._cohorts.has_any(fingerprint):
                missing, parts = self._missing(self._snapshot, view), self._divided(self._snapshot)
                if 2 * sum(part.events for part in missing) < sum(part.events for part in parts):
                    names += [view.name] * bool(missing)
                    lacking |= missing
                    continue
            needed |= view.names
        if not names:
            return None
        return names, self._cohorts.among(lacking), self._cohorts.among(self._divided(self._snapshot))

    def _missing(self, connection: Connection, view: Definition) -> set[Part]:
        parts = self._divided(connection)
        return set(parts).difference(*self._cohorts.locate(self._fingerprints[view.name], parts).values())

    def _divided(self, connection: Connection) -> list[Part]:
        with self._lock:
            if self._parts is None:
                self._parts = self._cohorts.divide(connection, self._fingerprints.values())
            return self._parts
