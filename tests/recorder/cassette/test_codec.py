"""The stored form of a cassette's requests."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recorder.cassette.codec import Packer, unpack
from recorder.cassette.exchange import HttpRequest, HttpResponse
from tests.support.traffic import said


def packed(requests):
    packer = Packer()
    calls = (HttpRequest("own", "POST", "/messages", [], json.dumps(request).encode(), None) for request in requests)
    return json.loads(json.dumps([packer.pack(call, "", HttpResponse()) for call in calls]))


VALUES = st.sampled_from([1, True, None, "a", "long" * 60, {"text": "long" * 60}, {"text": "b"}, []])


@given(st.lists(st.dictionaries(st.sampled_from("xyz"), VALUES | st.lists(VALUES, max_size=8), min_size=1), max_size=6))
def test_requests_come_back_from_their_stored_form(requests):
    assert json.dumps([exchange.request for exchange in unpack(packed(requests))]) == json.dumps(requests)


@pytest.mark.parametrize("style", ["whole", "window", "cached", "stamped"])
def test_history_that_is_sent_again_is_stored_once(style):
    def size(turns):
        history = [said(f"Message {number:04} " * 20) for number in range(turns)]
        requests = [
            {
                "whole": history[:end],
                "window": history[end // 2 : end],
                "cached": [*history[: end - 1], history[end - 1] | {"cache_control": {}}],
                "stamped": [said(f"Call {end}", "system"), *history[:end]],
            }[style]
            for end in range(1, turns + 1)
        ]
        return len(json.dumps(packed({"system": "Rules. " * 50, "messages": each} for each in requests)))

    assert size(200) < 2.1 * size(100)
