"""How `trace judge` treats a provider: its two APIs, its limits and failures, the cost, and a stop."""

import os
import signal
import threading
import time
from email.utils import formatdate

import pytest

from replay.judging.pacing import advised_wait
from tests.support.examples import says, user, written
from tests.support.judge import Refusal, by_words, verdict
from tests.support.projects import prepared_once, use_own_rules_only

JUDGE = ("judge", "--yes", "--rule", "polite")


@prepared_once
def add_five(trace):
    trace.add(*(written(f"t{number}", user("Hi"), says(f"Hello {number}.")) for number in range(5)))


def test_anthropic_s_api_is_spoken_too(trace, judge, monkeypatch):
    add_five(trace)
    use_own_rules_only(trace, judge="anthropic/claude-haiku-4-5")
    assert "ANTHROPIC_API_KEY is not set" in trace(*JUDGE).err
    monkeypatch.setenv("ANTHROPIC_BASE_URL", judge.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    judge.script = [Refusal(400, "output_config.format: this model does not support it")]
    result = trace.json(*JUDGE, "t0")
    first, second = judge.asked
    assert (second.path, second.headers["x-api-key"], second.body["model"]) == (
        "/v1/messages",
        "made-up",
        "claude-haiku-4-5",
    )
    assert ("output_config" in first.body, "output_config" in second.body, "authorization" in second.headers) == (
        True,
        False,
        False,
    )
    assert (result["answers"][0]["verdict"], result["cost"]) == ("pass", pytest.approx(0.0015))


def test_the_cost_stays_within_its_limit(trace, judge):
    add_five(trace)
    done = trace(*JUDGE, "--max-cost", 2.5)
    assert (done.status, len(judge.asked)) == (2, 2)
    assert "5 questions: 2 answered, 3 not asked" in done.out
    assert "past $2.5" in done.err
    assert trace.json(*JUDGE)["requests"] == 3
    use_own_rules_only(trace, judge="openai/unlisted")
    assert "--max-cost needs the price of openai/unlisted" in trace(*JUDGE, "--max-cost", 9).err
    assert len(judge.asked) == 5


def test_so_many_questions_are_asked_at_once(trace, judge):
    add_five(trace)
    pair, waiting, most = threading.Barrier(2, timeout=20), [], []

    def together(asked):
        waiting.append(asked)
        most.append(len(waiting))
        pair.wait()
        waiting.pop()
        return by_words(asked)

    judge.script, judge.decide = [verdict("pass")], together
    assert (trace(*JUDGE, "--jobs", 2).status, max(most)) == (0, 2)


def test_retry_advice_and_rate_limits_are_heeded(trace, judge):
    add_five(trace)
    judge.script = [Refusal(429, headers={"retry-after-ms": "150"}), Refusal(529)]
    judge.headers = {"x-ratelimit-remaining-tokens": "3", "x-ratelimit-reset-tokens": "0m0.15s"}
    assert trace(*JUDGE, "t0", "t1").status == 0
    refused, overloaded, answered, last = (each.at for each in judge.asked)
    assert (overloaded - refused >= 0.15, last - answered >= 0.15) == (True, True)


def test_advice_is_read_in_each_form():
    assert [advised_wait({"retry-after": text}) for text in ("2", "1m30s", "2001-01-01T00:00:00Z", "soon")] == [
        2,
        90,
        0,
        None,
    ]
    assert advised_wait({"retry-after": formatdate(time.time() + 100, usegmt=True)}) == pytest.approx(100, abs=10)


@pytest.mark.parametrize(
    ("refusal", "requests", "complaint"),
    [
        (Refusal(401, "Bad key"), 1, "answered 401: Bad key.\nCheck OPENAI_API_KEY."),
        (Refusal(429, "insufficient_quota"), 1, "Add credit"),
        (Refusal(429, headers={"retry-after": "7200"}), 1, "a wait of 120 minutes"),
        (Refusal(429), 6, "answered 429"),
        (Refusal(500, headers={"x-should-retry": "false"}), 3, "3 requests failed in a row"),
    ],
)
def test_a_failure_that_holds_for_all_ends_the_run(trace, judge, refusal, requests, complaint):
    add_five(trace)
    judge.decide = lambda _: refusal
    done = trace(*JUDGE)
    assert (done.status, len(judge.asked), complaint in done.err) == (2, requests, True)


def test_a_server_that_is_down_or_no_url_is_named(trace, judge, monkeypatch):
    add_five(trace)
    judge.close()
    assert f"{judge.url.removeprefix('http://')} does not answer" in trace(*JUDGE).err
    for url in ("localhost:8080", "http://localhost:99999", "http://localhost:port"):
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        assert "OPENAI_BASE_URL is no URL" in trace(*JUDGE).err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_keeps_the_answers_so_far(trace, judge, number):
    add_five(trace)
    ended, stored = threading.Event(), []

    def hang(asked):
        stored.extend(trace.store.glob("*.answers"))  # so that a kill keeps them too
        os.kill(os.getpid(), number)
        ended.wait(20)
        return by_words(asked)

    judge.script, judge.decide = [verdict("pass")] * 2, hang
    done = trace(*JUDGE, "--jobs", 1)
    ended.set()
    assert (done.status, "Interrupted." in done.err, len(stored)) == (2, True, 2)
    assert trace.json("judge", "--dry-run", "--rule", "polite")["questions"] == 3
