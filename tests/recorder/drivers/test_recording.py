"""What a recording adds to the agent's own log."""

from types import SimpleNamespace

import pytest

from recorder.drivers.recording import Recording
from recorder.drivers.workspace import FileListing
from tracestore.model.events import Event, Trace


@pytest.mark.parametrize(("outcome", "kind"), [("timeout", "error"), ("interrupted", "interruption")])
def test_only_a_persons_stop_is_an_interruption(outcome, kind):
    recording = Recording(SimpleNamespace(to_trace=lambda key, _: Trace(key, "opencode", [Event("interruption", key)])))
    recording.begin("opencode", "ses_1", {})
    recording.end(outcome, None, [], FileListing([], []))
    assert [event.kind for event in recording.trace().events] == [kind]
