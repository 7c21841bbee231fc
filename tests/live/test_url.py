"""Recording through `--url`: passwords, a lost event stream, and the server's own database."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

import pytest

from tests.live.harness import ON_ONE_SERVER
from tests.support.examples import CODE_STANDARD
from tests.support.scripts import CALLS, answers, delegates, reads, runs, write_case, writes

pytestmark = ON_ONE_SERVER

REPLIES = [runs("ls"), delegates("ContextScout", "Look", reads(CODE_STANDARD), answers("Seen.")), answers()]
MADE = [("bash", "ok"), ("task", "ok"), ("read", "ok")]


@contextmanager
def dropping_events(port):
    """Yield the URL of a relay that cuts the event stream in the first turn, for good, and an event for the cut."""
    cut = threading.Event()

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as server:
                is_stream = False
                while data := (source := select.select([self.request, server], [], [])[0][0]).recv(1 << 16):
                    is_stream = is_stream or data.startswith(b"GET /event")
                    if is_stream and (cut.is_set() or b"message.updated" in data):
                        return cut.set()
                    (self.request if source is server else server).sendall(data)
            return None

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{relay.server_address[1]}", cut
        relay.shutdown()


def test_a_server_with_a_password_and_its_database_while_it_runs(trace, server, record, monkeypatch):
    write_case(trace.root, [answers()], agent="opencoder")
    server.model.will_give(*REPLIES)
    with monkeypatch.context() as forgetful:
        forgetful.delenv("OPENCODE_SERVER_PASSWORD")
        assert "wants a password" in record(status=2).err
    trace_id = record("--no-evaluators").out.split()[1]
    assert trace.rows(CALLS) == MADE

    assert trace("import", server.home / "data/opencode/opencode.db", "--store", "imported").status == 0
    columns = "trace_id, session_id, kind, ts, text, args, output, status, files, cost"
    query = f"SELECT {columns} FROM events WHERE kind <> 'permission' AND trace_id = '{trace_id}' ORDER BY seq"
    assert trace.rows(query, "--store", "imported") == trace.rows(query) != []


@pytest.mark.thorough
def test_a_dropped_event_stream_is_made_whole(trace, server, record):
    write_case(trace.root, [answers()], agent="opencoder")
    server.model.will_give(*REPLIES)
    with dropping_events(server.port) as (relay, cut):
        record(url=relay)
    assert cut.is_set()
    assert trace.rows(CALLS) == MADE
    assert trace.rows("SELECT text FROM messages WHERE author = 'agent' ORDER BY seq") == [("Seen.",), ("Done.",)]
    assert trace.rows("SELECT tool, reply FROM events WHERE kind = 'permission'") == [("bash", "once")]


def test_a_prompt_that_comes_before_its_call_is_answered_for_the_right_tool(trace, server, record):
    strategy = {"type": "smart", "config": {"allowedTools": "write", "defaultDecision": False}}
    edit = {"tool": "edit", "args": {"filePath": ".tmp/a", "oldString": "text", "newString": "more"}}
    write_case(trace.root, [answers()], agent="opencoder", approvalStrategy=strategy)
    server.model.will_give(writes(".tmp/a"), edit, answers())
    with dropping_events(server.port) as (relay, cut):
        record("--no-evaluators", url=relay)
    assert (cut.is_set(), trace.rows(CALLS)) == (True, [("write", "ok"), ("edit", "denied")])
