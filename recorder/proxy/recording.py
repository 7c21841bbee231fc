"""A run of `trace proxy` as a list of records, which a journal can hold. The trace follows from them."""

from collections.abc import Callable
from dataclasses import replace

from recorder.cassette.codec import add_cassette, unpack
from recorder.proxy.trace_builder import transcribe
from tracestore.model.events import Json, Outcome, Trace

BEGAN = "proxy.began"


class TrafficRecording:
    """A program's exchanges with its model. Adding a journal's records to a new one restores it."""

    def __init__(self, journal: Callable[[Json], None] | None = None) -> None:
        self._journal = journal
        self._facts: Json = {}
        self.exchanges: list[tuple[Json, Json | None]] = []
        self._ending: Json = {"outcome": "interrupted", "outcome_reason": "the recorder was killed"}

    def begin(self, facts: Json) -> None:
        """Add the first record. `facts` are fields of the trace."""
        self.add({"type": BEGAN, "facts": facts})

    def add_exchange(self, exchange: Json, extra: Json | None) -> None:
        """Add an exchange in its stored form, with the `extra` of its event."""
        self.add({"type": "proxy.exchange", "exchange": exchange, "extra": extra})

    def end(self, outcome: Outcome, reason: str | None) -> None:
        """Add the last record. If the program ended well, its last call to the model gives the outcome."""
        ending = {} if outcome == "completed" else {"outcome": outcome, "outcome_reason": reason}
        self.add({"type": "proxy.ended", "ending": ending})

    def add(self, record: Json) -> None:
        """Take in a record, and journal it."""
        self._facts, self._ending = record.get("facts", self._facts), record.get("ending", self._ending)
        if "exchange" in record:
            self.exchanges.append((record["exchange"], record["extra"]))
        if self._journal:
            self._journal(record)

    def trace(self) -> Trace | None:
        """Return the trace so far, or None if the program sent no request."""
        if not self.exchanges:
            return None
        trace = Trace(source="proxy", recorded=True, **self._facts)
        transcribe(trace, unpack(exchange for exchange, _ in self.exchanges))
        if not trace.replay_of:
            add_cassette(trace, self.exchanges)
        return replace(trace, **self._ending)
