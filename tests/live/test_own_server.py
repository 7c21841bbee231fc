"""Recording through `--url`."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

import pytest

from tests.live.harness import answers, delegates, reads, runs, writes
from tests.support.examples import CODE_STANDARD

REPLIES = [runs("ls"), delegates("ContextScout", "Look", reads(CODE_STANDARD), answers("Seen.")), answers()]
CALLS = [("bash", "ok"), ("task", "ok"), ("read", "ok")]


@contextmanager
def dropping_events(port):
    """A relay that cuts the event stream in the first turn, for good. Yields its port, and an event for the cut."""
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
        yield relay.server_address[1], cut
        relay.shutdown()


def test_a_server_with_a_password_and_its_database_while_it_runs(live):
    live.case([answers()], agent="opencoder")
    live.environment["OPENCODE_SERVER_PASSWORD"] = password = "correct horse"
    with live.own_model(*REPLIES), live.own_server() as port:
        url = f"http://127.0.0.1:{port}"
        del live.environment["OPENCODE_SERVER_PASSWORD"]
        assert "wants a password" in live.record("--url", url, status=2).err
        live.environment["OPENCODE_SERVER_PASSWORD"] = password
        live.record("--url", url)
        assert live.calls() == CALLS

        columns = "trace_id, session_id, kind, ts, text, args, output, status, files, cost"
        query = f"SELECT {columns} FROM events WHERE kind <> 'permission' ORDER BY seq"
        recorded = live.rows(query)
        live.store = live.folder / "imported"
        assert live("import", live.home / "data/opencode/opencode.db", "--store", live.store).status == 0
        assert live.rows(query) == recorded


@pytest.mark.thorough
def test_a_dropped_event_stream_is_made_whole(live):
    live.case([answers()], agent="opencoder")
    with live.own_model(*REPLIES), live.own_server() as port, dropping_events(port) as (relay, cut):
        live.record("--url", f"http://127.0.0.1:{relay}")
    assert cut.is_set()
    assert live.calls() == CALLS
    assert live.rows("SELECT text FROM messages WHERE author = 'agent' ORDER BY seq") == [("Seen.",), ("Done.",)]
    assert live.rows("SELECT tool, reply FROM events WHERE kind = 'permission'") == [("bash", "once")]


def test_a_prompt_that_comes_before_its_call_is_answered_for_the_right_tool(live):
    strategy = {"type": "smart", "config": {"allowedTools": "write", "defaultDecision": False}}
    edit = {"tool": "edit", "args": {"filePath": ".tmp/a", "oldString": "text", "newString": "more"}}
    live.case([answers()], agent="opencoder", approvalStrategy=strategy)
    with (
        live.own_model(writes(".tmp/a"), edit, answers()),
        live.own_server() as port,
        dropping_events(port) as (relay, _),
    ):
        live.record("--url", f"http://127.0.0.1:{relay}", "--no-evaluators")
    assert live.calls() == [("write", "ok"), ("edit", "denied")]
