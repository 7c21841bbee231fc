"""What is said of a cassette that lacks calls."""

from recorder.drivers.endpoints import warn_of_gaps
from tracestore.model.events import Event, Trace


def test_calls_that_went_round_the_proxy_are_told_of(caplog):
    events = [Event("model_call", "s", model=name, status="ok") for name in ("own/m", "plan/m")]
    events.append(Event("exchange", "s", exchange={"path": "/messages"}, extra={"models": {"own/m": {}}}))
    warn_of_gaps(Trace("t", "opencode", events, case_path="a.yaml"))
    assert "the calls to plan/m went round" in caplog.text
