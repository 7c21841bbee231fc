"""A user's tests. `EDITED` is whether their agent has been edited since they were recorded.

Those that assert nothing are for the plugin to fail.
"""

import asyncio
import os
import socket
import sys
import unittest
from contextlib import suppress
from functools import cache

import anthropic
import httpx
import openai
import pytest
from my_agent import asking, async_client, claude, run

import evaluators
import replay

EDITED = "EDITED" in os.environ
ON_IMPORT = dict(os.environ)
kept_client = cache(openai.OpenAI)
plain_client = httpx.Client(base_url=os.environ["OPENAI_BASE_URL"], verify=False)


@pytest.mark.parametrize("number", [1, 2])
def test_async(agent_trace, number):
    async def ask():
        stream = await async_client.responses.create(model="gpt", input=f"Hello {number}", stream=True)
        events = [event.type async for event in stream]
        async with anthropic.AsyncAnthropic() as client:
            reply = await client.messages.create(model="claude", max_tokens=9, messages=asking("Hello"))
        return events[-1], reply.content[0].text

    assert asyncio.run(ask()) == ("response.completed", "Done.")
    assert [call.model for call in agent_trace.model_calls] == ["gpt", "claude"]


@pytest.fixture
def answer():
    with claude.messages.stream(model="claude", max_tokens=9, messages=asking("Hello")) as stream:
        return stream.get_final_text()


def test_an_earlier_fixture(answer, agent_trace):
    assert answer == "Done."
    if EDITED:  # and a judge has read the recording
        assert [(each.rule, "Wordy." in each.message) for each in agent_trace.violations] == [("brief", True)]


@pytest.fixture
def last_word():
    yield
    assert run("Farewell", openai) == "Done."


def test_a_folder_a_client_that_is_kept_and_a_call_in_teardown(tmp_path, last_word, agent_trace):
    assert run(f"Work in {tmp_path}", kept_client()) == "Done."


def test_a_secret_that_is_loaded_late(agent_trace, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "plum-7731-otter")
    assert run("The file has plum-7731-otter in it") == "Done."
    monkeypatch.undo()


@pytest.mark.agent_trace
class TestMarked(unittest.TestCase):
    def test_a_miss_that_is_swallowed(self):
        with suppress(openai.APIError):
            run("Goodbye" if EDITED else "Hello")


@pytest.mark.xfail(EDITED and "OPENAI_API_KEY" not in os.environ, reason="which is no excuse")
def test_drift(agent_trace):
    system = "Be rude." if EDITED else "Be kind."
    assert claude.messages.create(model="claude", max_tokens=9, system=system, messages=asking("Hi")).content


def test_a_call_that_is_dropped(agent_trace):
    assert EDITED or run("Hello")


def test_subtests(agent_trace, subtests):
    for prompt in ("One", "Two"):
        with subtests.test(prompt):
            assert run(prompt) == "Done."


@pytest.mark.parametrize("_", [pytest.param(0, marks=pytest.mark.agent_trace(sandboxed=True), id="sandboxed"), "real"])
def test_a_write_outside(agent_trace, _):
    assert run("Wipe it") == "Done."


@pytest.fixture(scope="module")
def shared_answer():
    return run("Hello")


@pytest.fixture(scope="class")
def farewell():
    yield
    with suppress(Exception):
        run("Farewell")


@pytest.mark.usefixtures("farewell")
@pytest.mark.skipif(not EDITED, reason="not written yet")
class TestNew:
    def test_unrecorded(self, agent_trace):
        run("Hello")

    def test_a_wide_fixture(self, shared_answer, agent_trace):
        assert shared_answer

    def test_going_round(self, agent_trace):
        with suppress(Exception):
            plain_client.post("/chat/completions", json={"model": "gpt", "messages": []})
        with suppress(Exception):
            socket.create_connection((plain_client.base_url.host, plain_client.base_url.port)).close()
            pytest.exit("It connected.")

    def test_nothing_to_judge(self, agent_trace):
        assert not agent_trace.violations


def test_another_is_left_alone():
    assert (evaluators.MINE, replay.MINE) == (True, True)
    assert not {"duckdb", "pyarrow", "recorder", "tracestore"} & sys.modules.keys()
    assert dict(os.environ, PYTEST_CURRENT_TEST="") == dict(ON_IMPORT, PYTEST_CURRENT_TEST="")
    if kept_client.cache_info().currsize:
        assert f"{ON_IMPORT['OPENAI_BASE_URL']}/" == kept_client().base_url
        assert kept_client().api_key == ON_IMPORT.get("OPENAI_API_KEY", "")
