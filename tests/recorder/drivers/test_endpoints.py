"""What an attempt's endpoints tell the runner, whichever agent uses them."""

import threading

from standin import Says, StandIn

from recorder.cassette.codec import unpack
from recorder.cassette.replies import reply_of
from recorder.drivers.ending import Ending
from recorder.drivers.endpoints import Endpoints, ModelSource, cassette_gap
from recorder.ingest.redaction import Redactor
from recorder.proxy.player import Playback, Surroundings
from tests.live.harness import wait_until
from tests.support.traffic import Agent, recording
from tracestore.model.events import Event, Trace


def test_a_replay_ends_at_once_where_its_recording_timed_out():
    release = threading.Event()
    with recording(Says("Too late", after_first=lambda: release.wait(20))) as agent:
        agent.send(agent.request_for("Hi", stream=True), stream=True).close()
    release.set()
    agent.trace.outcome, agent.trace.outcome_reason = "timeout", "took over 4 s"

    source = ModelSource("case", playback=Playback(agent.trace))
    with (
        Endpoints(source, Surroundings({}), Redactor([], {})) as endpoints,
        Agent(endpoints.replay.url("own")) as again,
    ):
        assert endpoints.early_ending() is None
        waiting = again.send(again.request_for("Hi", stream=True), stream=True)
        assert wait_until(endpoints.early_ending, "the end") == Ending("timeout", "took over 4 s")
        waiting.close()


def test_calls_that_went_round_the_proxy_are_an_error():
    events = [Event("model_call", "s", model=name, status="ok") for name in ("own/m", "plan/m")]
    events.append(Event("exchange", "s", exchange={"path": "/messages"}, extra={"models": {"own/m": {}}}))
    assert "the calls to plan/m went round" in cassette_gap(Trace("t", "opencode", events, case_path="a.yaml")).cause
    assert cassette_gap(Trace("t", "opencode", [events[0], events[2]])) is None


def test_an_exchange_from_before_anyone_listens_is_kept():
    heard, source = [], ModelSource("case", is_tapped=True)
    with (
        StandIn(Says("Early"), Says("Late")) as provider,
        Endpoints(source, Surroundings({}), Redactor([], {})) as endpoints,
        Agent(endpoints.url("own", provider.url)) as agent,
    ):
        agent.ask("One")
        endpoints.settle()
        endpoints.listen(heard.append)
        agent.ask("Two")
        endpoints.settle()
        assert [reply_of(exchange).parts[0].text for exchange in unpack(heard)] == ["Early", "Late"]
