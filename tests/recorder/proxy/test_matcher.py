"""What a replay takes for the same request, for drift, and for a miss."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from standin import Says

from recorder.cassette.exchange import Exchange, HttpRequest, HttpResponse
from recorder.cassette.replies import reply_of
from tests.support.traffic import ROUTES, TOOLS, ran, recording, replaying, said

HERE = {"project": "/tmp/trace-a1/project", "original": "/home/ann/my shop", "home": "/home/ann"}
THERE = {"project": "/var/tmp/trace-b2/project", "original": "/ci/shop", "home": "/root"}
OLD_ID, NEW_ID = "ses_d54d46109ffeXSsAZs1sva04FL", "ses_c43c35098ffe02NhhdMVjaNWaG"


def drift_between(old, new, old_fields=None, new_fields=None):
    with recording(Says("Fine."), places=HERE) as agent:
        agent.ask(*old, **old_fields or {})
    with replaying(agent.trace, THERE) as again:
        assert again.text(*new, **new_fields or {}) == "Fine."
    return [(drift.kind, *(line for line in drift.diff if line[0] in "+-")) for drift in again.findings.drift]


def test_tools_settings_reminders_and_attachments_can_drift():
    def prompt(text):
        pieces = ["Hi", "Called the Read tool with the following input: {}", text, f"<system-reminder>{text}"]
        return [said([{"type": "text", "text": piece} for piece in pieces])]

    old = {"tools": [*TOOLS, {"name": "edit", "description": "Edits."}], "temperature": 0, "user": "one"}
    new = {"tools": [{"name": "edit", "description": "Changes."}], "temperature": 1, "user": "two"}
    assert drift_between(prompt("old"), prompt("new"), old, new) == [
        ("message", "-old", "-<system-reminder>old", "+new", "+<system-reminder>new"),
        ("tool", "-offered"),
        ("tool", "-description: Edits.", "+description: Changes."),
        ("settings", "-temperature: 0", "+temperature: 1"),
    ]


@pytest.mark.parametrize("protocol", ROUTES)
@pytest.mark.parametrize("stream", [True, False])
def test_recorded_folders_become_the_copy(protocol, stream):
    old = "cd /tmp/trace-a1/project && cat /home/ann/my\\ shop/é '~/my shop' /tmp/trace-a1/project2 /home/ann/x"
    with recording(Says(calls=[("bash", {"command": old})]), places=HERE) as agent:
        agent.ask("Hi", protocol=protocol, stream=stream)
    with replaying(agent.trace, THERE) as again:
        answer = again.ask("Hi", protocol=protocol, stream=stream)
    call = HttpRequest("own", "POST", ROUTES[protocol], [], answer.request.content, None)
    [part] = reply_of(Exchange.of(call, "", HttpResponse(200, [], [(0, answer.content)], "whole"))).parts
    new = THERE["project"]
    assert part.args == {"command": f"cd {new} && cat {new}/é '{new}' /tmp/trace-a1/project2 /home/ann/x"}


def test_a_saved_output_is_read_where_this_run_saved_it():
    old, new = "/home/ann/data/tool-output/tool_a1", "/root/share/tool-output/tool_b2"
    with recording(Says(f"See {old}"), places=HERE) as agent:
        agent.ask("Hi", *ran("bash", f"Saved to: {old}"))
    with replaying(agent.trace, THERE) as again:
        assert again.text("Hi", *ran("bash", f"Saved to: {new}")) == f"See {new}"
    assert again.findings.drift == []


def test_an_id_that_a_tool_gave_is_replaced_in_later_replies():
    with recording(Says(calls=[("task", {"task_id": OLD_ID})])) as agent:
        agent.ask("Hi", *ran("task", f"id: {OLD_ID}\nOld news"))
    with replaying(agent.trace) as again:
        message = again.ask("Hi", *ran("task", f"id: {NEW_ID}\nNew news")).json()["choices"][0]["message"]
    assert json.loads(message["tool_calls"][0]["function"]["arguments"]) == {"task_id": NEW_ID}


def test_an_id_in_a_prompt_is_replaced_in_its_reply():
    with recording(Says(f"Closed {OLD_ID}")) as agent:
        agent.ask(f"Close {OLD_ID}")
    with replaying(agent.trace) as again:
        assert again.text(f"Close {NEW_ID}") == f"Closed {NEW_ID}"
    assert [drift.subject for drift in again.findings.drift] == ["the prompts"]


def test_a_call_in_another_protocol_can_drift_or_go_unused():
    with recording(Says("One"), Says("Two")) as agent:
        for words in (f"Close {OLD_ID}", "Thanks"):
            agent.post("/completions", json={"model": "m", "input": words})
    with replaying(agent.trace) as again:
        again.post("/completions", json={"model": "m", "input": f"Close {NEW_ID}"})
    assert [drift.kind for drift in again.findings.drift] == ["message", "unused"]


def test_other_requests_go_by_their_whole_path_and_the_last_answer_stays():
    with recording(*map(Says, ["A begun", "A done", "B"])) as agent:
        for name in "AAB":
            agent.post(f"/jobs/{name}/completions", json={"model": "m", "input": ""})
    with replaying(agent.trace) as again:
        answers = [again.post(f"/jobs/{name}/completions", json={"model": "m", "input": ""}).json() for name in "BAAAZ"]
    assert [each["choices"][0]["message"]["content"] for each in answers[:4]] == ["B", "A begun", "A done", "A done"]
    assert len(again.findings.misses) == 1


def test_a_reply_waits_for_one_of_its_session_that_came_first():
    child_done, parent_begun, order = threading.Event(), threading.Event(), []

    def both(agent, between):
        with ThreadPoolExecutor(1) as pool:
            parent = pool.submit(
                lambda: order.append(agent.ask("Go on", session="s", stream=True).text.count("parent") * "parent")
            )
            between()
            order.append(agent.text("Brief", session="s"))
            child_done.set()
            parent.result()

    def hold():
        parent_begun.set()
        child_done.wait(20)
        time.sleep(0.3)

    with recording(Brief=[Says("child")], **{"Go on": [Says("parent", after_first=hold)]}) as agent:
        both(agent, lambda: parent_begun.wait(20))
    with replaying(agent.trace) as again:
        both(again, lambda: time.sleep(0.2))
    assert order == ["child", "parent"] * 2


def test_parallel_conversations_get_their_own_replies():
    prompts = [f"Order {number:08x}-0000-0000-0000-000000000000" for number in range(40)]
    with recording(**{prompt: [Says(f"Found {number}")] for number, prompt in enumerate(prompts)}) as agent:
        with ThreadPoolExecutor(8) as pool:
            answers = list(pool.map(agent.text, prompts))
        assert answers == [f"Found {number}" for number in range(40)]
    with replaying(agent.trace) as again, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(again.text, prompts[::-1])) == answers[::-1]


def test_sessions_with_the_same_conversation_stay_apart():
    def talk(agent, who, session, *more):
        return agent.text(said(who, "system"), "Look", *more, session=session, tools=TOOLS)

    more = (said("Same", "assistant"), "And?")
    with recording(*map(Says, ["Same", "Same", "Of the scout", "Of the coder"])) as agent:
        for later in ((), more):
            talk(agent, "Scout", "a", *later)
            talk(agent, "Coder", "b", *later)
    with replaying(agent.trace) as again:
        talk(again, "Coder", "x")
        talk(again, "Scout", "y")
        assert [talk(again, "Scout", session, *more) for session in "xy"] == ["Of the coder", "Of the scout"]


def test_a_summary_of_changed_output_is_drift_and_no_miss():
    with recording(Says("Working"), Says("Summary")) as agent:
        agent.ask("Hi", session="a", tools=TOOLS)
        agent.ask("Summarise:\n3 passed", session="a")
    with replaying(agent.trace) as again:
        again.ask("Hi", session="b", tools=TOOLS)
        assert again.text("Summarise:\n2 passed", session="b") == "Summary"
    assert [drift.kind for drift in again.findings.drift] == ["message"]


def test_a_miss_names_the_nearest_request_and_can_halt_the_rest():
    with recording(Says("One"), Says("Two")) as agent:
        agent.ask("Tell me of cats")
        agent.ask("Book it for 2020-03-01")
    with replaying(agent.trace, halts=True) as again:
        assert [again.ask(each).status_code for each in ("Book it for 2020-03-02", "Tell me of cats")] == [400, 400]
    [miss] = again.findings.misses
    assert (miss.nearest, miss.diff[1:]) == (2, ["-user: Book it for 2020-03-01", "+user: Book it for 2020-03-02"])


def test_replies_that_nobody_asked_for_are_drift():
    with recording(Says("One"), Says("Two")) as agent:
        agent.ask("First")
        agent.ask("Second")
    with replaying(agent.trace) as again:
        again.ask("First")
    assert [(drift.kind, drift.diff) for drift in again.findings.drift] == [
        ("unused", ["-request 2, ending in user: Second"])
    ]
