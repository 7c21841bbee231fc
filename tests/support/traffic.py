"""Model traffic for tests: through the real proxy, from a stand-in provider."""

from contextlib import contextmanager

import httpx
from standin import StandIn

from recorder.drivers.command.traffic_log import TrafficLog, program_record
from recorder.drivers.recording import Recording
from recorder.ingest.redaction import Redactor
from recorder.proxy.player import Playback, Player, Surroundings
from recorder.proxy.server import Proxy
from recorder.proxy.tap import Tap

ROUTES = {"chat": "/chat/completions", "responses": "/responses", "messages": "/messages"}
ASKS_ONCE = """
import json, os, sys, urllib.request
body = json.dumps({"model": "m", "messages": [{"role": "user", "content": sys.argv[1]}]}).encode()
urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body).read()
"""
TOOLS = [{"type": "function", "function": {"name": "bash"}}]


def said(text, role="user"):
    return {"role": role, "content": text}


def ran(tool, output, call_id="call_1", **arguments):
    """A call with its result, as a chat request repeats them."""
    call = {"id": call_id, "type": "function", "function": {"name": tool, "arguments": arguments}}
    return [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": call_id, "content": output}]


class Agent(httpx.Client):
    def __init__(self, url):
        super().__init__(base_url=url, trust_env=False, verify=False, timeout=30)  # no TLS, so no certificates

    def request_for(self, *messages, protocol="chat", session=None, headers=(), **fields):
        listed = [said(each) if isinstance(each, str) else each for each in messages]
        body = {"model": "m", "input" if protocol == "responses" else "messages": listed, **fields}
        headers = dict(headers) | ({"x-opencode-session-id": session} if session else {})
        return self.build_request("POST", ROUTES[protocol], json=body, headers=headers)

    def ask(self, *messages, **options):
        return self.send(self.request_for(*messages, **options))

    def text(self, *messages, **options):
        answer = self.ask(*messages, **options)
        assert answer.status_code == 200, answer.text
        return answer.json()["choices"][0]["message"]["content"]


def traffic_tape(trace_id, journal=lambda _: None):
    """A recording as `trace proxy` begins it."""
    tape = Recording(TrafficLog(), journal)
    tape.begin("command", trace_id, {})
    tape.add(program_record("proxy"))
    return tape


@contextmanager
def recording(*replies, places=None, **lanes):
    """Yields an agent, which afterwards has the redacted `trace`. `provider` is the stand-in."""
    tape, here = traffic_tape("recorded"), Surroundings(places or {})
    with (
        StandIn(*replies, **lanes) as provider,
        Tap(lambda exchange: tape.add_exchange(exchange, here.stored)) as tap,
        Agent(tap.route("own", f"{provider.url}/v1")) as agent,
    ):
        agent.provider = provider
        yield agent
        tap.finish()
    tape.note_ending({})
    agent.trace = tape.trace()
    Redactor([], {}).redact_traces([agent.trace] if agent.trace else [])


@contextmanager
def replaying(trace, places=None, *, realtime=False, halts=False, **more):
    """Yields an agent, which afterwards has the `findings`."""
    player = Player(Playback(trace, realtime), Surroundings(places or {}, **more), Redactor([], {}), halts=halts)
    with Proxy(player) as proxy, Agent(proxy.url("own")) as agent:
        yield agent
    agent.findings = player.finish()
