"""As much of OpenCode's API as one recorded turn needs, since the real one takes seconds to start."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

REPLY = "The stand-in answers."
HANG_UP = "Hang up."  # the prompt whose call is broken off
_FIXED = {"agent": [{"name": "build"}], "config/providers": {"providers": []}, "config": {}}


def _message(session_id, number, role, text):
    key = f"msg_{number}"
    info = {"id": key, "sessionID": session_id, "role": role, "time": {"created": number, "completed": number}}
    part = {"id": f"prt_{number}", "messageID": key, "sessionID": session_id, "type": "text", "text": text}
    return {"info": info | ({"finish": "stop"} if role == "assistant" else {}), "parts": [part]}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        route = urlsplit(self.path).path.strip("/")
        match route.split("/"):
            case ["event"]:
                self._send('data: {"type": "server.connected", "properties": {}}\n\n')
                self.rfile.read()  # the stream stays open until the recorder has gone
            case ["session", session_id, "message"]:
                self._send(json.dumps(self.server.messages.get(session_id, [])))
            case _:
                self._send(json.dumps(_FIXED.get(route, [])))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])) or "{}")
        match urlsplit(self.path).path.strip("/").split("/"):
            case ["session"]:
                self.server.messages[self.server.next_session] = []
                self._send(json.dumps({"id": self.server.next_session}))
            case ["session", session_id, "message"]:
                said = [("user", body["parts"][0]["text"]), ("assistant", REPLY)]
                self.server.messages[session_id] = [_message(session_id, n, *each) for n, each in enumerate(said, 1)]
                if said[0][1] != HANG_UP:
                    self._send("{}")
            case _:
                self._send("{}")

    def _send(self, text):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    def handle_error(self, *_):
        """A recorder that is killed breaks its connections."""


@contextmanager
def serve_opencode():
    """Yield the server, which has a `url`. Its `next_session` is the id that a new session gets."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.url, server.next_session, server.messages = f"http://127.0.0.1:{server.server_port}", "recorded", {}
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
