"""How OpenCode's providers are led to the proxy, and what is refused if they cannot be."""

from types import SimpleNamespace

import pytest
from standin import Says

from recorder.drivers.opencode.model_routing import ReplayRoute, TapRoute
from recorder.drivers.opencode.providers import base_url
from recorder.ingest.redaction import Redactor
from recorder.proxy.player import Playback, Player, Surroundings
from recorder.proxy.server import Proxy
from recorder.proxy.tap import Tap
from tests.support.traffic import recording
from tracestore.errors import AgentError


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
    served = [{"id": "own", "models": models}]
    with Tap(lambda _: None) as tap:
        route = TapRoute(tap)
        route.adapt(SimpleNamespace(agents=list, providers=lambda: served))
    routed = route.config()["provider"]["own"]["models"]
    assert (list(routed), len({each["provider"]["api"] for each in routed.values()})) == (["a", "b"], 2)
    route.check(served, "own/a")
    with pytest.raises(AgentError, match=r"provider\.own\.options\.baseURL"):
        route.check(served, "own/c")


def test_a_replay_does_not_start_if_a_provider_could_be_reached(tmp_path):
    with recording(Says("Hello")) as agent:
        agent.ask("Hi")
    player = Player(Playback(agent.trace), Surroundings({}), Redactor([], {}), halts=True)
    with Proxy(player) as proxy:
        route = ReplayRoute(agent.trace, proxy, player.findings, tmp_path)
        route.check([{"id": "own", "options": {"baseURL": proxy.url("own")}}], None)
        with pytest.raises(AgentError, match="would send requests"):
            route.check([{"id": "own", "options": {"baseURL": "http://elsewhere"}}], None)
