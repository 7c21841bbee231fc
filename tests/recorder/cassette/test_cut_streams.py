"""A stream that ends in the middle of a secret leaves no part of it in a journal, a cassette or an event."""

import json
from contextlib import closing

import pytest

from recorder.cassette.codec import Packer, exchanges_of
from recorder.cassette.exchange import HttpRequest, HttpResponse
from recorder.cassette.replies import reply_of
from recorder.ingest.journal import Journal
from recorder.ingest.redaction import Redactor
from tests.recorder.secrets.samples import drawn
from tests.support.traffic import ROUTES, said, traffic_tape
from tracestore.backends.local import LocalBackend

BODY = drawn(36)
SECRETS = {"token": "gh" + "p_" + BODY, "variable": BODY}


def events_of(protocol, pieces, is_call):
    if protocol == "chat":
        calls = ({"tool_calls": [{"index": 0, "function": {"name": "bash", "arguments": each}}]} for each in pieces)
        deltas = calls if is_call else ({"content": each} for each in pieces)
        return [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    if protocol == "responses":
        kind = "function_call_arguments" if is_call else "output_text"
        return [{"type": f"response.{kind}.delta", "output_index": 0, "delta": each} for each in pieces]
    block, name = ({"type": "tool_use", "name": "bash"}, "partial_json") if is_call else ({"type": "text"}, "text")
    deltas = [{"type": "content_block_delta", "index": 0, "delta": {name: each}} for each in pieces]
    return [{"type": "content_block_start", "index": 0, "content_block": block}, *deltas]


@pytest.mark.parametrize("protocol", ROUTES)
@pytest.mark.parametrize("is_call", [False, True], ids=["text", "call"])
@pytest.mark.parametrize(("known_as", "ends_mid_event"), [("token", False), ("variable", False), ("token", True)])
def test_half_a_secret_is_not_stored(tmp_path, protocol, is_call, known_as, ends_mid_event):
    text = '{"command": "' * is_call + "send " + SECRETS[known_as][:-6]
    events = events_of(protocol, [text[start : start + 9] for start in range(0, len(text) - 18, 9)], is_call)
    events += events_of(protocol, [text[9 * len(range(0, len(text) - 18, 9)) :]], is_call)[-1:]
    body = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    body = body.rstrip('\n]}"') if ends_mid_event else body
    request = json.dumps({"input" if protocol == "responses" else "messages": [said("Hi")]}).encode()
    call = HttpRequest("own", "POST", ROUTES[protocol], [], request, None)
    redactor = Redactor([], {"SHOP_TOKEN": BODY} if known_as == "variable" else {})

    with closing(Journal(LocalBackend(tmp_path), redactor)) as journal:
        recording = traffic_tape("t", journal.append)
        recording.add_exchange(Packer().pack(call, "", HttpResponse(200, [], [(0, body.encode())], "cut")), {})
    redactor.redact_traces([trace := recording.trace()])

    stored = str(trace) + "".join(path.read_text() for path in tmp_path.glob(".*.journal"))
    assert "recording.exchange" in stored
    assert [part for start in range(27) if (part := BODY[start : start + 4]) in stored] == []
    [exchange] = exchanges_of(trace)
    assert (exchange.body.endswith("}\n\n"), reply_of(exchange).error) == (
        not ends_mid_event,
        "the reply was cut short",
    )
    assert redactor.redact_exchange(trace.events[-1].exchange) == trace.events[-1].exchange
