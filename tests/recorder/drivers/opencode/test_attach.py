"""`trace record --attach` against a stand-in that plays captured events. The real OpenCode is in `live/`."""

import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from recorder.drivers import follower
from recorder.drivers.opencode import attach, event_stream
from recorder.formats.opencode.sessions import parse_frame
from tests.support.examples import API_KEY, OPENCODE

HEALTHY = '{"healthy": true}'


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(event_stream, "_GONE_SECONDS", 0.3)


@contextmanager
def serving(frames=(), status=200, body=HEALTHY):
    """Sends `frames` once, and then has gone. Yields its URL."""
    streams = ["".join(f"data: {json.dumps({'payload': frame})}\n\n" for frame in frames)]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.end_headers()
            if self.path == "/global/health":
                self.wfile.write(body.encode())
            elif self.path == "/global/event" and streams:
                self.wfile.write(streams.pop().encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def captured(scenario):
    return list(filter(None, map(parse_frame, (OPENCODE / scenario / "events.sse").read_text().split("\n"))))


def follow(trace, frames):
    with serving(frames) as url:
        done = trace("record", "--attach", url)
    assert done.status == 0, done.err
    return done


def test_nothing_listening_is_named(trace):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        done = trace("record", "--attach", f"http://127.0.0.1:{deaf.getsockname()[1]}")
    assert (done.status, trace.store.exists()) == (2, False)
    assert "does not answer" in done.err
    assert "opencode --port N" in done.err


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (200, "<html>", "is not an OpenCode server"),
        (200, "{}", "is not an OpenCode server"),
        (404, "", "is not an OpenCode server"),
        (401, "", "OPENCODE_SERVER_PASSWORD"),
    ],
)
def test_a_server_that_cannot_be_followed_is_named(trace, status, body, message):
    with serving(status=status, body=body) as url:
        done = trace("record", "--attach", url)
    assert (done.status, trace.store.exists()) == (2, False)
    assert message in done.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["case.yaml", "--scripted", "-j", "1"], "Leave out CASE, --scripted, --jobs."),
        (["--format", "junit"], "--format junit holds verdicts"),
    ],
)
def test_options_for_cases_are_refused_by_name(trace, options, message):
    with serving() as url:
        done = trace("record", "--attach", url, *options)
    assert done.status == 2
    assert message in done.err


@pytest.mark.parametrize(("options", "folder"), [([], "private"), (["--store", "traces"], "traces")])
def test_sessions_are_private_unless_the_store_is_named(trace, options, folder):
    with serving(captured("question")) as url:
        assert trace("record", "--attach", url, *options).status == 0
    assert [file.parent.name for file in trace.files()] == [folder]


@pytest.mark.parametrize(("scenario", "turns"), [("multi-turn-approval", 3), ("401", 1), ("abort-tool", 1)])
def test_each_turn_is_stored_once_and_as_an_import_has_it(trace, scenario, turns):
    assert follow(trace, captured(scenario)).err.count("Stored ses_") == turns
    trace("import", OPENCODE / scenario / "events.sse", "--store", "imported")
    query = "SELECT kind, text, status, outcome, outcome_reason, blind_spots FROM events ORDER BY seq"
    assert trace.rows(query) == trace.rows(query, "--store", "imported")


def test_a_turn_that_is_cut_off_between_two_steps_is_interrupted(trace):
    frames = captured("question")
    closed = next(n for n, frame in enumerate(frames) if "completed" in json.dumps(frame["properties"].get("info")))
    follow(trace, frames[: closed + 1])
    assert trace.rows("SELECT outcome FROM traces") == [("interrupted",)]


def test_half_a_secret_is_not_stored(trace):
    frames = captured("401")
    info = next(frame for frame in frames if frame["type"] == "message.updated")["properties"]["info"]
    place = {"sessionID": info["sessionID"], "messageID": info["id"]}
    part = place | {"id": "prt_1", "type": "text", "text": "", "time": {"start": 1}}
    delta = place | {"partID": "prt_1", "field": "text", "delta": API_KEY[:20]}
    arriving = [("message.part.updated", {"part": part}), ("message.part.delta", delta)]
    turn = frames[: next(n for n, frame in enumerate(frames) if frame["type"] == "session.error")]
    follow(trace, [*turn, *({"type": kind, "properties": data} for kind, data in arriving)])
    [[texts]] = trace.rows("SELECT string_agg(text) FROM events")
    assert API_KEY[:20] not in texts


def test_only_the_latest_idle_sessions_are_held(trace, monkeypatch):
    held, ingest = [], follower.ingest

    def counting(*arguments):
        held.append(len(list(trace.store.rglob(".*.journal"))))
        return ingest(*arguments)

    monkeypatch.setattr(follower, "ingest", counting)
    monkeypatch.setattr(attach, "_MOST_IDLE", 1)
    follow(trace, [frame for scenario in ("401", "question", "abort-tool") for frame in captured(scenario)])
    assert held == [1, 1, 1]
    assert len(trace.rows("FROM traces")) == 3
