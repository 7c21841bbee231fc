"""`trace record --attach`, with the test as the person at OpenCode."""

import json
import re
import shutil
import signal
import socket
import socketserver
import threading
from contextlib import closing, contextmanager, suppress

import httpx
import pytest

from tests.live.harness import ON_ONE_SERVER, PASSWORD, PATIENCE, wait_until
from tests.support.examples import API_KEY, CODE_STANDARD
from tests.support.scripts import answers, delegates, reads, runs


class Person:
    def __init__(self, port, **options):
        self.http = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE, trust_env=False, **options)

    def close(self):
        self.http.close()

    def begins(self, title):
        return self.http.post("/session", json={"title": title}).json()["id"]

    def says(self, session, route="message"):
        body = {"agent": "OpenCoder", "parts": [{"type": "text", "text": "Go on"}]}
        self.http.post(f"/session/{session}/{route}", json=body).raise_for_status()

    def is_asked(self, session):
        """Starts a turn, and returns the request that holds it up."""
        self.says(session, "prompt_async")
        return wait_until(lambda: self.http.get("/permission").json(), "a permission prompt")[0]["id"]

    def grants(self, request):
        """OpenCode answers 404 if someone else has replied."""
        self.http.post(f"/permission/{request}/reply", json={"reply": "once"}).raise_for_status()
        wait_until(lambda: not self.http.get("/session/status").json(), "the turn to end")


class Relay(socketserver.ThreadingTCPServer):
    """Notes the methods of the requests that it passes on. While `lossy`, the event stream carries nothing."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.methods, self.lossy = set(), False
        self._port, self._streams = port, []

    def cut(self):
        self._streams.pop().shutdown(socket.SHUT_RDWR)
        self.lossy = False

    def finish_request(self, client, _):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self._port)) as server:
            threading.Thread(target=self._answer, args=[server, client], daemon=True).start()
            while data := client.recv(1 << 16):
                self.methods.update(re.findall(rb"^(\w+) /", data))
                self._streams += [client] if b"/global/event" in data else []
                server.sendall(data)

    def _answer(self, server, client):
        with suppress(OSError):
            while data := server.recv(1 << 16):
                if not (self.lossy and client in self._streams):
                    client.sendall(data)
            client.shutdown(socket.SHUT_RDWR)


@contextmanager
def relay_to(port):
    with Relay(port) as relay:
        threading.Thread(target=relay.serve_forever, args=[0.02], daemon=True).start()
        yield relay
        relay.shutdown()


def attach(live, url, *options):
    """The store appears once the recorder listens."""
    recorder = live.start("record", "--attach", url, *options)
    wait_until(live.store.exists, "the recorder")
    return recorder


def journals(live):
    return "".join(path.read_text() for path in live.store.rglob(".*.journal"))


def traces(live):
    query = "SELECT title, outcome, prompts, list_contains(blind_spots, 'permissions') FROM traces ORDER BY title"
    return live.rows(query)


def prompts(live):
    return live.rows("SELECT text, reply FROM events WHERE kind = 'permission' ORDER BY started_at, seq")


@ON_ONE_SERVER
def test_sessions_are_stored_as_they_go_and_nothing_is_answered(live, server):
    replies = [answers("Long ago."), answers("Earlier."), runs("ls early"), answers()]
    replies += [runs("ls new"), delegates("ContextScout", "Look", reads(CODE_STANDARD), answers("Seen.")), answers()]
    replies += [answers("In the gap."), answers("Also in the gap."), runs("ls last")]
    live.environment["OPENCODE_SERVER_PASSWORD"] = PASSWORD
    server.model.will_give(*replies)
    with relay_to(server.port) as relay, closing(Person(server.port, auth=("opencode", PASSWORD))) as person:
        person.says(person.begins("bygone"))
        person.says(early := person.begins("early"))
        request = person.is_asked(early)
        recorder = attach(live, relay.url, "--format", "json")
        wait_until(lambda: request in journals(live), "the prompt that was waiting")
        person.grants(request)
        wait_until(lambda: traces(live) == [("early", "completed", 2, True)], "the session that began earlier")

        request = person.is_asked(new := person.begins("new"))
        wait_until(lambda: request in journals(live), "the prompt")
        person.grants(request)
        wait_until(lambda: ("new", "completed", 1, False) in traces(live), "the new session")

        relay.lossy = True
        person.says(early)
        person.says(person.begins("unheard"))
        relay.cut()
        wait_until(lambda: len(traces(live)) == 3, "the session in the gap")

        request = person.is_asked(new)
        wait_until(lambda: request in journals(live), "the last prompt")
        recorder.send_signal(signal.SIGINT)
        done = live.finish(recorder)
        assert [waiting["id"] for waiting in person.http.get("/permission").json()] == [request]
        person.http.post(f"/session/{new}/abort")  # other tests use the server too

    assert (done.status, relay.methods, journals(live)) == (0, {b"GET"}, "")
    expected = [("early", "completed", 3, True), ("new", "interrupted", 2, False), ("unheard", "completed", 1, True)]
    assert traces(live) == expected
    assert prompts(live) == [("ls early", "once"), ("ls new", "once"), ("ls last", None)]
    assert live.rows("SELECT DISTINCT recorded, case_path, run_id FROM traces") == [(True, None, None)]
    assert live.rows("SELECT title FROM traces WHERE subagents = 1") == [("new",)]
    assert [(each["title"], each["outcome"]) for each in json.loads(done.out)["traces"]] == [e[:2] for e in expected]
    assert re.findall(rf"Stored {new} (.*)", done.err) == [
        "after turn 1, completed: new",
        "after turn 2, interrupted: new",
    ]


@pytest.mark.thorough
def test_a_killed_recorder_loses_no_turn_and_a_server_that_quits_ends_the_next(live):
    elsewhere = shutil.copytree(live.root, live.folder / "elsewhere")
    replies = [runs(f"echo {API_KEY}"), answers(), runs("ls second"), answers(), runs("ls third")]
    with (
        live.own_model(*replies) as model,
        live.own_server(model) as server,
        closing(Person(server.port, params={"directory": str(elsewhere)})) as person,
    ):
        recorder = attach(live, person.http.base_url)
        person.grants(person.is_asked(session := person.begins("killed")))
        wait_until(lambda: traces(live) == [("killed", "completed", 1, False)], "the first turn")
        request = person.is_asked(session)
        wait_until(lambda: request in journals(live), "the second turn")
        recorder.kill()
        live.finish(recorder)
        assert API_KEY not in journals(live)
        person.grants(request)

        recorder = attach(live, person.http.base_url)
        wait_until(lambda: traces(live) == [("killed", "interrupted", 2, False)], "the recovery")
        request = person.is_asked(person.begins("quit"))
        wait_until(lambda: request in journals(live), "the third turn")
    done = live.finish(recorder)
    assert (done.status, journals(live)) == (0, "")
    assert "has gone" in done.err
    assert traces(live) == [("killed", "interrupted", 2, False), ("quit", "interrupted", 1, False)]
    assert [reply for _, reply in prompts(live)] == ["once", None, None]
    assert API_KEY not in str(live.rows("FROM events"))
