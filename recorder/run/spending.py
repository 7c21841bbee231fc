"""What an attempt cost, by the same query that prices stored traces."""

from contextlib import closing
from typing import NamedTuple

from tracestore.config.project import Settings
from tracestore.model.arrow import TraceRows, event_columns, with_trace_columns
from tracestore.model.events import Trace
from tracestore.model.revisions import RevisionBuilder
from tracestore.query.prices import price_calls
from tracestore.query.snapshot import Snapshot


class Spending(NamedTuple):
    """A cost in US dollars, which leaves out the calls to the `unpriced_models`."""

    cost: float = 0
    is_estimated: bool = False
    unpriced_models: tuple[str, ...] = ()


def spending_of(trace: Trace, settings: Settings) -> Spending:
    """The spending of `trace`, which need not be stored."""
    events = [event for event in trace.events if event.input_tokens or event.output_tokens or event.cost]
    if not events or trace.replay_of:
        return Spending()
    share = TraceRows(trace, RevisionBuilder([]).revision(trace), len(events), len(events))
    with closing(Snapshot([])) as snapshot:
        snapshot.register("given", with_trace_columns(event_columns(events), [share]))
        snapshot.execute("CREATE OR REPLACE VIEW events AS FROM given")
        price_calls(snapshot, settings.prices)
        query = "SELECT coalesce(cost, 0), cost_estimated, unpriced_models FROM store.costs"
        return next((Spending(cost, mark, tuple(models)) for cost, mark, models in snapshot.rows(query)), Spending())
