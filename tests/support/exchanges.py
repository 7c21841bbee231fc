"""Shorthand for recorded traffic, with no server behind it."""

import json

from recorder.cassette.exchange import Exchange, HttpRequest, HttpResponse
from recorder.normalize.tool_calls import describe_calls
from recorder.proxy.trace_builder import transcribe
from tracestore.model.events import Trace

_HEADERS = [("content-type", "application/json")]


def exchange(path, request, answer, status=200):
    """A GET if there is no `request`. An `answer` that is a list is streamed."""
    stream = isinstance(answer, list) and "".join(f"data: {json.dumps(event)}\n\n" for event in answer)
    response = HttpResponse(status, _HEADERS, [(1, (stream or json.dumps(answer)).encode())], "whole")
    method, body = ("GET", b"") if request is None else ("POST", json.dumps(request).encode())
    return Exchange.of(HttpRequest("own", method, f"/v1{path}", _HEADERS, body, None), "", response)


def transcribed(*exchanges):
    transcribe(trace := Trace("t", "proxy"), list(exchanges))
    describe_calls(trace, {})
    return trace


def response(key, *output, **rest):
    usage = {"input_tokens": 10, "input_tokens_details": {}, "output_tokens": 1}
    return {"id": key, "status": "completed", "output": list(output), "usage": usage} | rest


def message(key, *content):
    return {"id": key, "type": "message", "role": "assistant", "content": list(content), "usage": {"input_tokens": 10}}


def answer(words):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": words}]}
