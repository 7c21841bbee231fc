"""Token counts, under every provider's and convention's names."""

import pytest

from recorder.normalize.conversation import Conversation
from recorder.normalize.usage import add_api_usage, add_usage
from tracestore.model.events import Event

CHAT = {"prompt_tokens": 1000, "completion_tokens": 50}
HOUR = {"ephemeral_5m_input_tokens": 400, "ephemeral_1h_input_tokens": 300}


def counts(step):
    return step.input_tokens, step.cache_read_tokens, step.cache_write_tokens, step.cache_write_1h_tokens


def calls_for(*usages):
    conversation = Conversation("s")
    conversation.model = "main"
    for usage in usages:
        conversation.begin_step("reply")
        add_api_usage(conversation, usage)
    return [entry.event for entry in conversation.drain()]


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        (CHAT | {"prompt_tokens_details": {"cached_tokens": 200, "cache_write_tokens": 700}}, (1000, 200, 700, None)),
        (CHAT | {"prompt_tokens_details": {"cache_creation_input_tokens": 700}}, (1000, None, 700, None)),
        (CHAT | {"prompt_cache_hit_tokens": 200, "prompt_cache_miss_tokens": 800}, (1000, 200, None, None)),
        (CHAT | {"cached_tokens": 200, "prompt_tokens_details": {"audio_tokens": 900}}, (1000, 200, None, None)),
        (CHAT | {"cache_creation_input_tokens": 700, "cache_read_input_tokens": 200}, (1000, 200, 700, None)),
        (CHAT | {"cache_read_input_tokens": 200, "total_tokens": 1250}, (1200, 200, None, None)),
        ({"input_tokens": 1000, "input_tokens_details": {"cache_write_tokens": 700}}, (1000, None, 700, None)),
        ({"input_tokens": 900, "cache_creation_input_tokens": 700, "cache_creation": HOUR}, (1600, None, 700, 300)),
    ],
)
def test_the_cache_in_a_reply(usage, expected):
    assert list(map(counts, calls_for(usage))) == [expected]


def test_dotted_and_camel_case_names_and_wholes_that_lack_their_parts():
    details = {"noCacheTokens": 20, "cacheReadTokens": 900, "cacheWriteTokens": 80}
    add_usage(step := Event("model_call", "s"), {"inputTokens": "20", "inputTokenDetails": details})
    assert counts(step) == (1000, 900, 80, None)
    usage = {"prompt": 10, "completion": 50, "completion_details.reasoning": 30, "total": 90}
    add_usage(step := Event("model_call", "s"), usage)
    assert (step.output_tokens, step.reasoning_tokens) == (80, 30)


def iteration(kind, given, **rest):
    return {"type": kind, "input_tokens": given, "output_tokens": 1} | rest


@pytest.mark.parametrize(
    ("iterations", "further"),
    [
        ([iteration("message", 100), iteration("message", 200)], []),
        ([iteration("compaction", 9000, cache_read_input_tokens=50), iteration("message", 300)], [("main", 9050)]),
        ([iteration("message", 300), iteration("advisor_message", 7000, model="wise")], [("wise", 7000)]),
        ([iteration("message", 80, model="first"), iteration("fallback_message", 300, model="main")], [("first", 80)]),
    ],
)
def test_what_anthropics_totals_leave_out_is_a_call_of_its_own_however_often_it_is_told(iterations, further):
    usage = {"input_tokens": 300, "output_tokens": 2, "iterations": iterations}
    assert [(call.model, call.input_tokens) for call in calls_for(usage, usage)] == [("main", 300), *further]


def test_only_a_tier_that_is_not_the_standard_one_is_kept():
    tiers = [{"service_tier": "standard", "speed": "standard"}, {"service_tier": "standard", "speed": "fast"}]
    assert [calls_for(CHAT | tier)[0].service_tier for tier in tiers] == [None, "fast"]
