"""Which differences between a recording and its replay are noise, and which are drift."""

import json
from datetime import datetime, timedelta

import pytest
from standin import Says

from recorder.normalize.parts import MessagePart
from recorder.proxy.calls import PlayedCall
from recorder.proxy.clock import RunPeriod
from recorder.proxy.drift import Pair
from recorder.proxy.masks import Masks
from recorder.proxy.noise import Noise
from recorder.proxy.outputs import nature
from tests.support.traffic import ran, recording, replaying
from tracestore.git.repository import git

HERE = {"project": "/tmp/trace-a1/project", "original": "/home/ann/my shop", "home": "/home/ann"}
THERE = {"project": "/var/tmp/trace-b2/project", "original": "/ci/shop", "home": "/root"}
RUNS = [datetime.fromisoformat(began) for began in ("2025-03-06T10:00:00+01:00", "2025-07-04T23:59:50-07:00")]
OLD_ID, NEW_ID = "ses_d54d46109ffeXSsAZs1sva04FL", "ses_c43c35098ffe02NhhdMVjaNWaG"
OLD_UUID, NEW_UUID = "227b364f-f3d8-45af-ada6-45b52ae1fd6a", "7378cc7b-d81f-4efd-89ee-a239252a491c"
NEW_COMMIT = "9fe01ab"


def printed(chunk, output):
    """A command's result, as one of Codex's scripts prints it."""
    result = {"chunk_id": chunk, "wall_time_seconds": int(chunk, 16) / 1e9, "exit_code": 0, "output": output}
    return f"Script completed\nWall time 0.{chunk[0]} seconds\nOutput:\n{json.dumps(result)}"


def drifts(where, old, new):
    """`where` is `system`, a tool, or `$` and a shell line. Each run takes 20 seconds."""
    noise = Noise(*(RunPeriod.since(began, began + timedelta(seconds=20)) for began in RUNS), NEW_COMMIT.__eq__)
    name, args = ("bash", {"command": where[2:]}) if where[0] == "$" else (where, {})
    kind = () if where == "system" else nature(PlayedCall.of(MessagePart("call", name=name, args=args), {}))
    return bool(Pair("output", where, old, new, *kind).compared(Masks(HERE, THERE), noise)[0])


@pytest.mark.parametrize(
    ("where", "old", "new"),
    [
        ("system", "In /tmp/trace-a1/project/src.", "In /var/tmp/trace-b2/project/src."),
        ("system", "See /home/ann/AGENTS.md, not /root/x", "See /root/AGENTS.md, not /root/x"),
        ("system", "Today's date: Fri Mar 06 2020", "Today's date: Sat Jul 4 2099"),
        ("system", "Current time: 18:34", "Current time: 9:05"),
        ("system", "  Platform: linux\nOS: linux, Shell: bash", "  Platform: darwin\nOS: darwin, Shell: zsh"),
        ("system", "The current year is 2026. Search for news 2026", "The current year is 2027. Search for news 2027"),
        ("system", f"cch=1a2b3; notes in /tmp/{OLD_UUID}/", f"cch=9f8e7; notes in /tmp/{NEW_UUID}/"),
        ("read", "at 2025-03-06T09:00:03Z", "at 2025-07-05 00:00:05.789-07:00"),
        ("read", "<path>/d/tool-output/tool_a1</path>", "<path>/e/f/tool-output/tool_b2</path>"),
        ("read", "key = [REDACTED:environment];", "key = known-there-only;"),
        ("$ cat a", "Chunk ID: 1a2ea0\nWall time: 0.1 seconds", "Chunk ID: 991276\nWall time: 0.3 seconds"),
        ("$ make", "Process running with session ID 4911", "Process running with session ID 72215"),
        (
            "spawn_agent",
            *(f'{{"agent_id":"{a}","nickname":"{b}"}}' for a, b in [(OLD_UUID, "Ada"), (NEW_UUID, "Kurt")]),
        ),
        ("system", "Plan in /tmp/plans/calm-red-fox.md", "Plan in /tmp/plans/shy-blue-owl.md"),
        ("$ rm a", "aborted by user after 0.1s", "aborted by user after 1.4s"),
        ("$ git log", printed("1a2ea0", "Start\n1234567 Start"), printed("991276", f"Start\n{NEW_COMMIT} Start")),
        (
            "system",
            "<command_sessions>running 4911</command_sessions>",
            "<command_sessions>running 72215</command_sessions>",
        ),
        (
            "system",
            "<shell>zsh</shell><timezone>Etc/UTC</timezone>",
            "<shell>bash</shell><timezone>Asia/Tokyo</timezone>",
        ),
        ("task", *(f"agentId: a{n * 16} (write to: 'a{n * 16}')" for n in "12")),
        ("$ date", "Thu Mar  6 10:00:07 CET 2025", "Fri Jul  4 23:59:55 PDT 2025"),
        ("$ date", "10:00 AM 1741251605 20250306-090001", "11:59 PM 1751698795 20250705-065951"),
        ("$ git log", "Date:   Thu Mar 6 18:00:01 2025 +0900", "Date:   Sat Jul 5 06:59:51 2025 +0000"),
        ("$ git log", "1234567 Start, 2 seconds ago", f"{NEW_COMMIT} Start, 3 seconds ago"),
        ("$ git -C /tmp/a commit", "[main 1a2b3c4] Fix", "[main 5d6e7f8] Fix"),
        ("$ pytest", "3 passed in 0.52s", "3 passed in 1.07s"),
        ("$ node --test", "✔ a (1ms)\n✔ a (2ms)\n# duration_ms 45.1", "✔ a (2ms)\n✔ a (3ms)\n# duration_ms 9"),
        ("$ ./build", "Compiled in 1.5s", "Compiled in 950 ms"),
        ("$ mktemp; uuidgen", f"/tmp/tmp.Ab3dEf6hIj\n{OLD_UUID}", f"/tmp/tmp.Zy1xWv4uTs\n{NEW_UUID}"),
        (
            "$ ls -la",
            "total 8\ndrwxr-xr-x 12 ann staff 384 Mar  1 10:00 ..\n-rw-r--r--@ 1 ann staff  5 Mar  1 10:00 a",
            "total 12\ndrwxr-xr-x 3 root root 4096 Jul  4  2024 ..\n-rw-r--r-- 1 root root    5 Jul  4  2024 a",
        ),
        ("Agent", "agentId: af3110541321f5198\nduration_ms: 307", "agentId: a0a1b2c3d4e5f6071\nduration_ms: 9"),
        ("task", f'<task id="{OLD_ID}">', f'<task id="{NEW_ID}">'),
        ("create_order", OLD_UUID, NEW_UUID),
        ("glob", "/tmp/trace-a1/project/a\nb", "b\n/var/tmp/trace-b2/project/a"),
        ("grep", "a.js:\n  Line 1: x\n\nb.js:\n  Line 2: x", "b.js:\n  Line 2: x\n\na.js:\n  Line 1: x"),
        ("search_files", '["a", "b"]', '["b", "a"]'),
        ("$ cd src && find . | head", "a\nb", "b\na"),
        ("$ rg -n x; ./report", "a.js:1:x\nb.js:1:x\nAlice", "b.js:1:x\na.js:1:x\nAlice"),
        ("$ mise run lint", "[go] ok\n[sh] ok", "[sh] ok\n[go] ok"),
    ],
)
def test_what_varies_by_itself_is_noise(where, old, new):
    assert not drifts(where, old, new)


@pytest.mark.parametrize(
    ("where", "old", "new"),
    [
        ("system", "Ship by 2020-03-01.", "Ship by 2020-04-01."),
        ("system", f"Tenant {OLD_UUID}", f"Tenant {NEW_UUID}"),
        ("read", "/tmp/trace-a1/project-old", "/var/tmp/trace-b2/project-old"),
        ("read", f"tenant: {OLD_ID}", f"tenant: {NEW_ID}"),
        ("read", "Date: 2019-03-01", "Date: 2021-11-30"),
        ("read", "Platform: linux", "Platform: darwin"),
        ("read", "duration_ms: 300", "duration_ms: 500"),
        ("lookup", OLD_UUID, NEW_UUID),
        ("search_docs", "Alice\nBob", "Bob\nAlice"),
        ("glob", "a.js", "b.js"),
        ("grep", "a.js:\n  Line 1: x\nb.js:\n  Line 2: x", "a.js:\n  Line 2: x\nb.js:\n  Line 1: x"),
        ("$ grep -r x .", "a.js:x1\na.js:x2", "a.js:x2\na.js:x1"),
        ("$ grep x ranking.txt", "a.js\nb.js", "b.js\na.js"),
        ("$ du | sort -n", "a.js\nb.js", "b.js\na.js"),
        ("$ find .; ./report", "./a\nAlice\nBob", "./a\nBob\nAlice"),
        *(
            ("$ ./report", *pair)
            for pair in [
                ("Alice\nBob", "Bob\nAlice"),
                ('{"Alice": 1, "Bob": 1}', '{"Bob": 1, "Alice": 1}'),
                ("Today: 2019-03-01", "Today: 2021-11-30"),
                ("Due 2025-03-07", "Due 2025-07-06"),
                ("Due 2025-03-06 12:00", "Due 2025-07-04 17:30"),
                ("Due 2019-03-01", "Due 2025-07-04"),
                (printed("1a2ea0", "3 items"), printed("991276", "4 items")),
                ("Opens 09:30", "Opens 17:30"),
                ("Expires 1741300000", "Expires 1751700000"),
                ("Checksum 1a2b3c4", "Checksum 5d6e7f8"),
                ("[build 1a2b3c4] ok", "[build 5d6e7f8] ok"),
                (f"Order {OLD_UUID}", f"Order {NEW_UUID}"),
                ("On localhost:54321", "On localhost:54322"),
                ("Timeout 1.5s", "Timeout 2.5s"),
                ("Retry in 5s", "Retry in 9s"),
                ("The job took 1.5s", "The job took 95.0s"),
                ("✔ waits 500ms (3ms)", "✔ waits 900ms (4ms)"),
                ("3 passed in 0.5s", "2 passed in 0.6s"),
                ("at a.js:12:30", "at a.js:14:30"),
                ("total 1234567", "total 7654321"),
                ("-rw-r--r-- 1 a a 5 Mar  1 10:00 a", "-rw-r--r-- 1 a a 6 Mar  1 10:00 a"),
            ]
        ),
    ],
)
def test_any_other_change_is_drift(where, old, new):
    assert drifts(where, old, new)


def test_only_a_commit_that_the_replay_makes_may_differ(tmp_path):
    def commit(message):
        git(tmp_path, "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-m", message)
        return git(tmp_path, "log", "-1", "--format=%H %s")

    def turn(first, second):
        return ["Hi", *ran("bash", f"{second}\n{first}", command="git log"), *ran("lookup", '{"a": 1, "b": 2}')]

    git(tmp_path, "init")
    earlier = commit("Before")
    with recording(Says("Fine.")) as agent:
        agent.ask(*turn(f"{'a1' * 20} Before", f"{'b2' * 20} During"))
    with replaying(agent.trace, {"cwd": str(tmp_path)}) as again:
        again.ask(*turn(earlier, commit("During"))[:-2], *ran("lookup", '{"b": 2, "a": 1}'))
    [drift] = again.findings.drift
    assert drift.diff[1:] == [f"-{'a1' * 20} Before", f"+{earlier}"]


def test_a_replayed_call_names_the_process_that_this_run_started():
    def started(number):
        return ["Hi", *ran("exec_command", f"Process running with session ID {number}", cmd="make")]

    with recording(Says("", [("write_stdin", {"session_id": 4911})]), Says("Built.")) as agent:
        agent.ask(*started(4911))
        agent.ask(*started(4911), *ran("write_stdin", "ok", "call_2", session_id=4911))
    with replaying(agent.trace) as again:
        [call] = again.ask(*started(72215)).json()["choices"][0]["message"]["tool_calls"]
        assert json.loads(call["function"]["arguments"]) == {"session_id": 72215}
        assert again.text(*started(72215), *ran("write_stdin", "ok", "call_2", session_id=72215)) == "Built."
    assert again.findings.drift == []
