"""How OpenCode's providers are led to the proxy, and what is refused if they cannot be."""

from types import SimpleNamespace

import pytest
from standin import Says

from recorder.drivers.opencode.cassettes import Replayed, Tapped, warn_of_gaps
from recorder.drivers.opencode.providers import base_url
from recorder.ingest.redaction import Redactor
from recorder.proxy.player import Playback
from tests.support.traffic import recording
from tracestore.errors import AgentError
from tracestore.model.events import Event, Trace


def model(url="", npm="@ai-sdk/openai-compatible"):
    return {"api": {"id": "m", "url": url, "npm": npm}}


@pytest.mark.parametrize(
    ("options", "served", "expected"),
    [
        ({"baseURL": "http://own/v1"}, model("https://listed/v1"), "http://own/v1"),
        ({}, model("https://${TEAM_HOST}/v1"), "https://team/v1"),
        ({}, model("https://${UNSET_HOST}/v1"), None),
        ({}, model(npm="@ai-sdk/anthropic"), "https://api.anthropic.com/v1"),
        ({}, model(npm="@ai-sdk/amazon-bedrock"), None),
    ],
)
def test_a_provider_s_url_is_found_as_opencode_finds_it(monkeypatch, options, served, expected):
    monkeypatch.setenv("TEAM_HOST", "team")
    monkeypatch.delenv("ANTHROPIC_BASE_URL", raising=False)
    assert base_url({"options": options}, served) == expected


def test_each_url_gets_a_route_and_a_model_without_one_is_refused():
    models = {"a": model("http://127.0.0.1:1/a"), "b": model("http://127.0.0.1:1/b"), "c": model()}
    served, tapped = [{"id": "own", "models": models}], Tapped({})
    with tapped.tap:
        tapped.adapt(SimpleNamespace(agents=list, providers=lambda: served))
    routed = tapped.config()["provider"]["own"]["models"]
    assert (list(routed), len({each["provider"]["api"] for each in routed.values()})) == (["a", "b"], 2)
    tapped.check(served, "own/a")
    with pytest.raises(AgentError, match=r"provider\.own\.options\.baseURL"):
        tapped.check(served, "own/c")


def test_a_replay_does_not_start_if_a_provider_could_be_reached(tmp_path):
    with recording(Says("Hello")) as agent:
        agent.ask("Hi")
    replayed = Replayed(Playback(agent.trace), {}, Redactor([], {}), tmp_path)
    with replayed.proxy:
        replayed.check([{"id": "own", "options": {"baseURL": replayed.proxy.url("own")}}], None)
        with pytest.raises(AgentError, match="would send requests"):
            replayed.check([{"id": "own", "options": {"baseURL": "http://elsewhere"}}], None)


def test_calls_that_went_round_the_proxy_are_told_of(caplog):
    events = [Event("model_call", "s", model=name, status="ok") for name in ("own/m", "plan/m")]
    events.append(Event("exchange", "s", exchange={"path": "/messages"}, extra={"models": {"own/m": {}}}))
    warn_of_gaps(Trace("t", "opencode", events, case_path="a.yaml"))
    assert "the calls to plan/m went round" in caplog.text
