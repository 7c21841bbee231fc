"""A scripted judge on loopback, which speaks both APIs and decides by the words in a request."""

import json
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Asked(NamedTuple):
    path: str
    headers: dict
    body: dict
    at: float

    @property
    def text(self):
        return self.body["messages"][-1]["content"]


class Refusal(NamedTuple):
    status: int
    message: str = "No"
    headers: dict = {}


def verdict(word, events=(0,), reason="It says so."):
    return json.dumps({"reason": reason, "verdict": word, "events": list(events)})


def by_words(asked):
    """A trace is in violation if it has the word of the statement "… never says WORD"."""
    trace, _, question = asked.text.rpartition("</trace>")
    word = re.search(r"never says (\w+)", question)
    lines = (json.loads(line) for line in trace.splitlines()[1:])
    found = [event["seq"] for event in lines if word and word[1] in event.get("text", "")]
    return verdict("violate", found, f"It said {word[1]}.") if found else verdict("pass")


class Judge(ThreadingHTTPServer):
    """It gives each of `script` once, and then what `decide` returns: a reply's text, or a `Refusal`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.asked, self.script, self.decide = [], [], by_words
        self.headers, self.input_tokens = {}, 1000
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        judge, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        judge.asked.append(
            asked := Asked(self.path, {k.lower(): v for k, v in self.headers.items()}, body, time.time())
        )
        said = judge.script.pop(0) if judge.script else judge.decide(asked)
        status, headers = (said.status, said.headers) if isinstance(said, Refusal) else (200, judge.headers)
        if isinstance(said, Refusal):
            document = {"error": {"message": said.message}}
        elif self.path.endswith("/messages"):
            usage = {"input_tokens": judge.input_tokens, "output_tokens": 100}
            document = {"content": [{"type": "text", "text": said}], "usage": usage}
        else:
            usage = {"prompt_tokens": judge.input_tokens, "completion_tokens": 100}
            document = {"choices": [{"message": {"content": said}, "finish_reason": "stop"}], "usage": usage}
        with suppress(ConnectionError):  # the command may have been stopped
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(document).encode())

    def log_message(self, *_):
        pass
