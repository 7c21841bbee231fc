"""The proxy itself: what it passes on, what it keeps, and whom it serves."""

import http.client
import json
import socket
import threading
import time
from contextlib import closing

import httpx
import pytest
from standin import Says, StandIn

from recorder.cassette.codec import Packer, exchanges_of, unpack
from recorder.cassette.exchange import HttpRequest, HttpResponse
from recorder.cassette.replies import reply_of
from recorder.ingest.redaction import Redactor
from recorder.proxy.tap import Tap
from tests.support.traffic import ROUTES, Agent, ran, recording, replaying, said

SECRET = "ghp_" + "a1B2c3" * 6


def received(agent, request):
    """The chunks that came, and whether the response was whole."""
    chunks = []
    with closing(agent.send(request, stream=True)) as response:
        try:
            chunks.extend(response.iter_raw())
        except httpx.RemoteProtocolError:
            return chunks, False
    return chunks, True


def test_a_chunk_is_passed_on_before_the_next_is_sent():
    arrived, waits = threading.Event(), []
    with recording(Says("Hello there", after_first=lambda: waits.append(arrived.wait(20)))) as agent:
        for _ in agent.send(agent.request_for("Hi", stream=True), stream=True).iter_raw():
            arrived.set()
    assert waits == [True]


@pytest.mark.parametrize("cut", [None, 4])
def test_a_stream_comes_back_with_its_bytes_boundaries_timing_and_end(cut):
    with recording(Says("Grüße aus \u2028 Köln", cut=cut, pause=lambda: 0.03)) as agent:
        request = {"protocol": "messages", "stream": True}
        live = received(agent, agent.request_for("Hi", **request))
    assert live == (agent.provider.seen[0].chunks, cut is None)
    [exchange] = exchanges_of(agent.trace)
    assert (exchange.ending, agent.trace.outcome) == (("cut", "error") if cut else ("whole", "completed"))
    assert sum(exchange.chunk_ms) >= 30 * (len(live[0]) - 1)
    with replaying(agent.trace, realtime=True) as again:
        began = time.monotonic()
        assert received(again, again.request_for("Hi", **request)) == live
        assert time.monotonic() - began >= sum(exchange.chunk_ms) / 1000 - 0.01


def test_errors_and_retries_come_back_in_order_without_their_waits():
    with recording(Says("Slow down.", status=429, headers={"Retry-After": "30"}), Says("Fine.")) as agent:
        assert [agent.ask("Hi").status_code for _ in range(2)] == [429, 200]
    kinds = [(event.kind, event.text) for event in agent.trace.events if event.kind in ("message", "retry")]
    assert kinds == [("message", "Hi"), ("retry", "429: Slow down."), ("message", "Fine.")]
    with replaying(agent.trace) as again:
        refused = again.ask("Hi")
        assert (refused.status_code, refused.headers["retry-after-ms"]) == (429, "1")
        assert (again.text("Hi"), again.ask("Hi").status_code) == ("Fine.", 400)
    assert "more often" in again.findings.misses[0].reason


def test_a_reply_that_the_agent_gave_up_on_is_not_finished_in_the_replay():
    release = threading.Event()

    def impatient(agent):
        request = agent.request_for("Hi", stream=True)
        request.extensions["timeout"]["read"] = 0.5
        with pytest.raises(httpx.ReadTimeout):
            agent.send(request)

    with recording(Says("Too late", after_first=lambda: release.wait(20))) as agent:
        impatient(agent)
    release.set()
    assert [exchange.ending for exchange in exchanges_of(agent.trace)] == ["abandoned"]
    with replaying(agent.trace) as again:
        impatient(again)


def test_a_provider_that_does_not_answer_is_a_502():
    kept = []
    with socket.socket() as unheard, Tap(kept.append) as tap:
        unheard.bind(("127.0.0.1", 0))
        with Agent(tap.route("own", f"http://127.0.0.1:{unheard.getsockname()[1]}")) as agent:
            assert "does not answer" in agent.ask("Hi").json()["error"]["message"]
        tap.finish()
    assert [(each["status"], each["ending"]) for each in kept] == [(502, "unreachable")]


def test_only_listed_headers_are_kept_and_no_credential():
    key = "opaque/" + "key" * 6
    reply = Says(f"Bad key {key}", status=401, headers={"Set-Cookie": "a=b", "Openai-Organization": "org-1"})
    with recording(reply) as agent:
        request = agent.request_for("Hi", headers={"Authorization": f"Bearer {key}", "X-Team": "red"})
        request.url = request.url.copy_with(query=b"api-version=1&code=hidden")
        assert agent.send(request).headers["set-cookie"] == "a=b"
    [seen], [exchange] = agent.provider.seen, exchanges_of(agent.trace)
    assert (seen.path, seen.headers["x-team"]) == ("/v1/chat/completions?api-version=1&code=hidden", "red")
    assert set(exchange.request_headers) == {"accept", "content-type", "user-agent"}
    assert exchange.headers == {"content-type": "application/json", "request-id": "req_1"}
    assert exchange.path == "/chat/completions?api-version=1"
    assert "keykey" not in str(agent.trace)


@pytest.mark.parametrize("protocol", ROUTES)
@pytest.mark.parametrize("options", [{"stream": True}, {"stream": True, "compressed": True}, {"stream": False}])
def test_a_secret_is_redacted_across_deltas(protocol, options, caplog):
    call = ("write", {"content": f'DB_PASSWORD=hunter22\nTOKEN={SECRET}\nlast = "line"'})
    reply = Says(f"Use {SECRET} here.", [call, ("list", {})], SECRET, compressed=options.get("compressed", False))
    with recording(reply) as agent:
        history = ran("bash", SECRET, command=f"echo {SECRET}") if protocol == "chat" else []
        assert "a1B" in agent.ask(f"Mine is {SECRET}", *history, protocol=protocol, stream=options["stream"]).text
    [exchange] = exchanges_of(agent.trace)
    assert "a1B" not in str(agent.trace)
    assert "hunter" not in str(agent.trace)
    assert [part.text or part.args for part in reply_of(exchange).parts if part.kind != "reasoning"] == [
        "Use [REDACTED:token] here.",
        {"content": 'DB_PASSWORD=[REDACTED:secret]\nTOKEN=[REDACTED:token]\nlast = "line"'},
        {},
    ]
    if options == {"stream": True}:
        assert all(chunk.endswith(b"\n\n") and chunk.count(b"data: ") == 1 for _, chunk in exchange.chunks())
    with replaying(agent.trace) as again:
        again.ask(f"Mine is {SECRET}", *history, protocol=protocol, stream=options["stream"])
    assert (again.findings.drift, again.findings.misses) == ([], [])
    assert "the agent gets marks" in caplog.text


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_an_event_may_have_several_data_lines(end):
    events = [
        f'data: {{"choices":{end}data: [{{"delta": {{"content": "{half}"}}}}]}}' for half in (SECRET[:9], SECRET[9:])
    ]
    body = (end * 2).join([": comment", *events, "data: [DONE]", ""])
    call = HttpRequest("own", "POST", "/chat/completions", [], b'{"messages": []}', None)
    stored = Packer().pack(call, "", HttpResponse(200, [], [(0, body.encode())], "whole"))
    [exchange] = unpack([Redactor([], {}).redact_exchange(stored)])
    assert (stored["body"], reply_of(exchange).parts[0].text) == (body, "[REDACTED:token]")


def test_it_serves_its_own_run_and_forwards_only_to_its_upstream():
    with recording(Says("Yes.")) as agent, StandIn(Says("No.")) as other:
        address, body = agent.base_url, json.dumps({"model": "m", "messages": [said("Hi")]})
        _, secret, provider, _ = address.path.split("/")
        assert address.host == "127.0.0.1"

        def status(target, method="POST", **headers):
            with closing(http.client.HTTPConnection(address.host, address.port)) as connection:
                connection.request(method, target, body, headers)
                return connection.getresponse().status

        own = f"/{secret}/{provider}"
        for target in (
            "/v1/chat/completions",
            f"/{secret[::-1]}/{provider}/chat/completions",
            f"/{secret}/{b'other'.hex()}/chat/completions",
            f"{own}/../admin/messages",
            f"{own}/%2e%2e/admin/messages",
            f"{other.url}/chat/completions",
        ):
            assert status(target) == 404, target
        assert status(other.url.removeprefix("http://"), "CONNECT") == 404
        assert (agent.provider.seen, other.seen) == ([], [])
        assert status(f"{own}//{other.url[7:]}/chat/completions", Host=other.url[7:]) == 200
        assert (len(agent.provider.seen), other.seen) == (1, [])


def test_a_redirect_is_not_followed_nor_played_back():
    with StandIn() as other, recording(Says(status=307, headers={"Location": f"{other.url}/messages"})) as agent:
        assert agent.ask("Hi").status_code == 307
    with replaying(agent.trace) as again:
        assert "location" not in again.ask("Hi").headers
    assert other.seen == []
