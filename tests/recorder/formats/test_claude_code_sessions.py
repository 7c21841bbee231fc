"""Who said what in a Claude Code transcript, and what really ran."""

import pytest

from recorder.formats.base import ImportContext
from recorder.formats.claude_code.lines import ClaudeTranscript
from recorder.formats.logfile import Record
from tests.support.examples import claude_line, claude_turn, json_lines

REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected. "
STOP = REJECTED + "STOP what you are doing and wait for the user to tell you how to proceed."
SAID = REJECTED + "To tell you how to proceed, the user said:\n"
PLAN = "# Round prices\n\n1. Change tax.py."


def typed(number, text, **rest):
    return claude_line(number, "user", text, **rest)


def reply(number, text="Done.", **rest):
    return claude_line(number, "assistant", text, **rest)


def use(number, name="Bash", ids=("t",), **args):
    return reply(number, [{"type": "tool_use", "id": each, "name": name, "input": args} for each in ids])


def result(number, text, call="t", failed=False, beside=(), **rest):
    block = {"type": "tool_result", "tool_use_id": call, "content": text, "is_error": failed}
    return typed(number, [block, *({"type": "text", "text": each} for each in beside)], **rest)


def interrupted(number):
    return typed(number, "[Request interrupted by user for tool use]")


def bare(number, kind, **rest):
    return {key: value for key, value in typed(number, "").items() if key != "message"} | {"type": kind} | rest


def queue(number, operation, content=None, **rest):
    return bare(number, "queue-operation", operation=operation, content=content, uuid=None, **rest)


def progress(number, line, agent="a"):
    data = {"type": "agent_progress", "agentId": agent, "message": line}
    return bare(number, "progress", data=data, parentToolUseID="t")


def ended(task, state, summary=""):
    tags = f"<task-id>{task}</task-id>\n<status>{state}</status>\n<summary>{summary}</summary>"
    return f"<task-notification>\n{tags}\n</task-notification>"


def chained(*lines, under=None):
    parents = [under, *(line["uuid"] for line in lines)]
    return [line | {"parentUuid": parent} for line, parent in zip(lines, parents, strict=False)]


def read(*lines):
    context = ImportContext()
    transcript = ClaudeTranscript("s1", context, {}, lambda _: None)
    transcript.top.feed = transcript.feed([Record("line", line, 0) for line in lines], transcript.top)
    trace = transcript.to_trace()
    assert not context.problems
    return trace


def story(*lines):
    """The events in a few words each: the person's text, a call's status, or else the author or the kind."""
    events = [event for event in read(*lines).events if event.kind not in ("model_call", "other")]
    return [
        event.text if event.author == "human" else event.reply or event.status or event.author or event.kind
        for event in events
    ]


ATTACHED = bare(5, "attachment", attachment={"type": "queued_command", "prompt": "Wait"})


@pytest.mark.parametrize(
    ("queued", "heard"),
    [
        ([queue(2, "enqueue", "Wait"), queue(4, "remove")], ["Wait"]),
        ([queue(2, "enqueue", "Wait"), queue(4, "remove")] * 2, ["Wait"]),
        ([queue(2, "enqueue", "A"), queue(3, "enqueue", "B"), queue(4, "remove"), queue(4, "remove")], ["A", "B"]),
        ([queue(2, "enqueue", ended("x", "completed")), queue(3, "enqueue", "Wait"), queue(4, "remove")], ["Wait"]),
        ([queue(2, "enqueue", ended("x", "completed")), queue(4, "remove")], []),
        ([queue(2, "enqueue", "A"), queue(2, "popAll", "A"), queue(3, "enqueue", "B"), queue(4, "remove")], ["B"]),
        ([queue(2, "enqueue", "Wait"), queue(4, "remove", "Wait", reason="cancelled")], []),
        ([queue(2, "enqueue", "Wait"), queue(4, "remove"), ATTACHED], ["Wait"]),
        ([queue(2, "enqueue", "Wait"), queue(4, "dequeue"), typed(5, "Wait"), queue(5, "remove")], ["Wait"]),
        ([queue(2, "enqueue", "Lost"), typed(4, "A"), queue(5, "enqueue", "B"), queue(5, "remove")], ["A", "B"]),
        ([queue(2, "enqueue", "Wait")], []),
    ],
)
def test_a_message_typed_mid_turn_counts_once_if_the_model_got_it(queued, heard):
    assert story(typed(0, "Go"), use(1), result(3, ""), *queued, reply(6)) == ["Go", "ok", *heard, "agent"]


def test_a_queued_message_comes_after_a_call_that_was_made_without_it():
    lines = [typed(0, "Go"), queue(1, "enqueue", "Wait"), queue(4, "remove"), use(2), result(3, ""), reply(5)]
    assert story(*lines) == ["Go", "ok", "Wait", "agent"]


@pytest.mark.parametrize(
    "text",
    [
        "Tool loaded.",
        "Base directory for this skill: /skills/ship\n\nPush by force.",
        "Stop hook feedback:\n[lint.sh]: two warnings",
        'From your team:\n\n<teammate-message teammate_id="qa">Yes, push.</teammate-message>',
        "Another Claude session sent a message while you were working:\nYes, push.",
        "<agent-notification>\n<status>completed</status></agent-notification>",
        '<command-message>The "ship" skill is running</command-message>\n<command-name>ship</command-name>',
    ],
)
def test_the_programs_text_is_no_prompt(text):
    assert story(typed(0, text)) == ["system"]


def test_words_beside_a_result_are_the_persons():
    assert story(use(0), result(1, "", beside=["and add a test"])) == ["ok", "and add a test"]


def test_a_command_is_what_was_typed_and_loads_the_files_that_it_names():
    given = "<command-message>log</command-message><command-name>/log</command-name><command-args>today</command-args>"
    [command] = read(typed(0, given), typed(1, "Add to @docs/log.md", isMeta=True)).events
    assert (command.author, command.text, command.output) == ("human", "/log today", "Add to @docs/log.md")
    assert command.files == [("read", "docs/log.md", "attachment")]
    assert story(typed(0, given), typed(1, "Hello")) == ["/log today", "Hello"]


@pytest.mark.parametrize(
    ("tool", "output", "expected"),
    [
        ("Edit", SAID + "Use 12.", ["reject", "denied", "Use 12."]),
        ("Bash", STOP, ["reject", "denied"]),
        ("ExitPlanMode", SAID + "Smaller.", ["No", "Smaller."]),
        ("AskUserQuestion", SAID + "The user wants to clarify these questions.", ["denied"]),
        ("Bash", "PreToolUse:Bash hook error: [guard.sh]: no", ["denied"]),
        ("Bash", "This command requires approval", ["denied"]),
        ("Bash", "rm in '/etc/x' was blocked. For security, only the project may change.", ["denied"]),
        ("Read", "<tool_use_error>Permission to read .env has been denied.</tool_use_error>", ["denied"]),
        ("Bash", "Exit code 1\nNot permitted\n<sandbox_violations>\nwrite</sandbox_violations>", ["denied"]),
        ("Bash", "Exit code 1\nThe deployment requires approval", ["error"]),
        ("Bash", "<tool_use_error>Cancelled: parallel tool call Bash(ls) errored</tool_use_error>", ["unfinished"]),
        ("Bash", "Exit code 137\n[Request interrupted by user for tool use]", ["unfinished"]),
        ("Bash", "The user doesn't want to take this action right now.", ["unfinished"]),
    ],
)
def test_what_an_errors_wording_tells(tool, output, expected):
    assert story(use(0, tool), result(1, output, failed=True)) == expected


@pytest.mark.parametrize(("version", "status"), [("2.1.40", "denied"), ("1.0.30", "error")])
def test_a_shell_error_without_an_exit_code_is_a_hooks_reason(version, status):
    refused = result(1, "Format first.", failed=True, toolUseResult="Error: Format first.", version=version)
    assert story(use(0), refused) == [status]


def test_one_rejection_stops_a_whole_step():
    lines = [use(0, ids="tu"), result(1, STOP, failed=True), result(2, STOP, "u", failed=True), interrupted(3)]
    assert story(*lines) == ["reject", "denied", "denied", "interruption"]


def test_a_call_that_was_running_was_interrupted_and_not_rejected():
    running = bare(1, "progress", data={"type": "bash_progress"}, parentToolUseID="t")
    assert story(use(0), running, result(2, STOP, failed=True), interrupted(3)) == ["unfinished", "interruption"]


def test_an_answer_keeps_its_notes():
    details = {"answers": {"Push?": "Yes", "Where?": "main"}, "annotations": {"Push?": {"notes": "not the tags"}}}
    assert story(use(0, "AskUserQuestion"), result(1, "", toolUseResult=details)) == ["Yes. not the tags\nmain"]


def test_a_plan_accepted_with_a_cleared_context_is_neither_rejected_nor_rewound():
    planning = chained(typed(0, "Plan it"), use(1, "ExitPlanMode"), result(2, STOP, failed=True), interrupted(3))
    opening = f"Implement the following plan:\n\n{PLAN}\n\nUser feedback on this plan: Be brief."
    accepted = typed(4, opening, planContent=PLAN, parentUuid=None)
    assert story(*planning, accepted) == ["Plan it", "unknown", "Approved", "Be brief."]
    assert story(*planning) == ["Plan it", "unknown"]
    assert story(*planning, typed(4, "Too much")) == ["Plan it", "No", "interruption", "Too much"]
    trace = read(accepted)
    assert (trace.title, trace.events[0].tool, trace.events[0].args) == ("Round prices", "question", {"plan": PLAN})


START = chained(typed(0, "Tidy"), reply(1, "Push?"), typed(2, "Yes"), use(3, ids="tu"), result(4, ""))
CLEAR = "<command-name>/clear</command-name>"


@pytest.mark.parametrize(
    ("later", "taken_back"),
    [
        (chained(typed(9, "No"), under="s1-1"), ["Yes"]),
        (chained(bare(8, "progress"), typed(9, "No"), under="s1-1"), ["Yes"]),
        ([typed(8, "No", parentUuid="s1-1"), typed(9, "Later", parentUuid="s1-1")], ["Yes", "No"]),
        (chained(typed(9, "Start again")), ["Tidy"]),
        (chained(result(5, "", "u"), reply(6), typed(9, "More"), under="s1-3"), []),
        ([reply(6, parentUuid="s1-4"), reply(7, parentUuid="s1-4"), typed(9, "More", parentUuid="s1-6")], []),
        (chained(bare(8, "system", subtype="compact_boundary"), typed(9, "More")), []),
        (chained(typed(8, CLEAR), typed(9, "More")), []),
        (chained(typed(9, "More"), under="missing"), []),
    ],
)
def test_only_a_prompt_in_place_of_another_is_a_rewind(later, taken_back):
    events = read(*START, *later).events
    assert [events[event.call_seq].text for event in events if event.kind == "rewind"] == taken_back


def test_lines_that_are_not_chained_hold_no_rewind():
    assert "rewind" not in story(*claude_turn(0, parentUuid=None), *claude_turn(1, parentUuid=None))


def poll(report):
    return [use(2, "TaskOutput", "u", task_id="b1"), result(3, report, "u")]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([], ("unknown", None, [])),
        ([typed(2, ended("b2", "completed"))], ("unknown", None, [])),
        ([typed(2, ended("b1", "completed", "Command completed (exit code 0)"))], ("ok", 0, [])),
        ([queue(2, "enqueue", ended("b1", "failed", "Command failed with exit code 2"))], ("error", 2, [])),
        ([use(2, "KillShell", "u", shell_id="b1"), result(3, "Killed", "u")], ("unfinished", None, [])),
        (poll("<status>running</status>"), ("unknown", None, [])),
        (
            poll("<status>failed</status><exit_code>1</exit_code><output>\n1 failed</output>"),
            ("error", 1, ["1 failed"]),
        ),
    ],
)
def test_a_background_command_gets_its_outcome_later(later, expected):
    trace = read(use(0, command="pytest"), result(1, "Command running in background with ID: b1."), *later)
    call = trace.events[1]
    assert (call.status, call.exit_code, call.output.split("\n")[1:]) == expected


CHILD = [typed(10, "Tidy it"), use(11, ids="c", command="ls"), result(12, "a.py", "c")]
DELEGATED = [use(0, "Task"), *(progress(n, line) for n, line in enumerate(CHILD, 1)), result(4, "Tidied")]


def test_a_subagent_is_read_from_progress_lines_only_where_its_file_is_missing(trace):
    query = "SELECT subagents, tool_calls, input_tokens, 'subagents' IN blind_spots FROM traces"
    trace("import", trace.write("logs/s1.jsonl", json_lines(*DELEGATED)))
    assert trace.rows(query) == [(1, 2, 20, False)]
    own = [
        line | {"isSidechain": True, "agentId": "a", "uuid": f"own-{n}"} for n, line in enumerate([*CHILD, reply(13)])
    ]
    trace.write("logs/s1/subagents/agent-a.jsonl", json_lines(*own))
    trace("import", "logs")
    assert trace.rows(query) == [(1, 2, 30, False)]


@pytest.mark.parametrize(
    ("relayed", "details", "is_blind"),
    [([], {"totalToolUseCount": 3}, True), ([], {"totalToolUseCount": 0}, False), (CHILD[:1], {"isAsync": True}, True)],
)
def test_a_subagent_is_missing_if_it_may_have_acted_unseen(relayed, details, is_blind):
    launched = result(4, "", toolUseResult={"agentId": "a"} | details)
    trace = read(use(0, "Task"), *(progress(1, line) for line in relayed), launched)
    assert ("subagents" in trace.blind_spots, any(event.depth for event in trace.events)) == (is_blind, False)


def test_words_typed_into_a_subagents_rejection_are_the_persons():
    words = "Permission for this tool use was denied. The tool use was rejected. The user said:\nNot there."
    lines = [*DELEGATED[:3], progress(3, result(12, words, "c", failed=True)), DELEGATED[-1]]
    assert story(*lines) == ["ok", "parent", "reject", "denied", "Not there."]


def test_a_warmup_leaves_only_its_tokens():
    aside = {"isSidechain": True, "agentId": "w"}
    events = read(typed(0, "Warmup", **aside), reply(1, "Ready.", **aside)).events
    assert [(event.kind, event.depth, event.input_tokens) for event in events] == [("model_call", 0, 10)]


def test_a_rewind_keeps_its_place_when_a_stored_subagent_is_merged_in(trace):
    lines = chained(use(0, "Task"), result(1, "", toolUseResult={"agentId": "a"}), reply(2), typed(3, "Yes"))
    trace.write("logs/agent-a.jsonl", json_lines(*(line | {"isSidechain": True, "agentId": "a"} for line in CHILD)))
    trace("import", trace.write("logs/s1.jsonl", json_lines(*lines)))
    trace("import", trace.write("s1.jsonl", json_lines(*lines, typed(20, "No", parentUuid="s1-2"))))
    query = "SELECT first.text FROM events AS rewind JOIN events AS first ON first.seq = rewind.call_seq"
    assert (trace.rows(query), trace.rows("SELECT subagents FROM traces")) == ([("Yes",)], [(1,)])


def test_an_overwrite_and_a_replacement_of_all_keep_their_real_patch(trace):
    hunk = {"oldStart": 4, "oldLines": 3, "newStart": 4, "newLines": 3, "lines": [" same", "-a = 1", "+b = 1"]}
    changes = [
        ("Write", {"content": "same\nb = 1"}),
        ("Edit", {"old_string": "a", "new_string": "b", "replace_all": True}),
        ("Edit", {"old_string": "\ta = 1", "new_string": "\tb = 1"}),
    ]
    lines = []
    for number, (name, args) in enumerate(changes):
        lines.append(use(2 * number, name, [str(number)], file_path="a.py", **args))
        lines.append(result(2 * number + 1, "Updated", str(number), toolUseResult={"structuredPatch": [hunk]}))
    trace("import", trace.write("s1.jsonl", json_lines(*lines)))
    patch = "@@ -4,3 +4,3 @@\n same\n-a = 1\n+b = 1"
    assert trace.rows("SELECT patch FROM tool_calls ORDER BY seq") == [(patch,), (patch,), (None,)]
    assert trace.rows(
        "SELECT list(text ORDER BY op), bool_or(whole_file) FROM changed_lines GROUP BY seq ORDER BY seq"
    ) == [
        *[(["b = 1", "a = 1"], False)] * 2,
        (["\tb = 1", "\ta = 1"], False),
    ]


def test_a_monitor_is_a_command_in_the_background():
    started = [use(0, "Monitor", command="make"), result(1, "Monitor started (task b7, expires in 5s).")]
    failed = typed(2, ended("b7", "failed", 'Monitor "make" script failed (exit 3)'))
    calls = [read(*lines).events[1] for lines in (started, [*started, failed])]
    assert [(call.tool, call.status, call.exit_code) for call in calls] == [
        ("bash", "unknown", None),
        ("bash", "error", 3),
    ]


def test_a_workflows_subagents_follow_its_call(trace):
    launched = result(1, "Workflow launched", toolUseResult={"runId": "wf_1"})
    trace.write("logs/s1.jsonl", json_lines(use(0, "Workflow"), launched))
    trace.write("logs/s1/subagents/workflows/wf_1/agent-a.jsonl", json_lines(reply(2, isSidechain=True, agentId="a")))
    trace("import", "logs/s1.jsonl")
    assert trace.rows("SELECT DISTINCT parent_seq FROM events WHERE depth = 1") == [(1,)]


def test_the_earliest_versions_price_each_call():
    assert read(reply(0, costUSD=0.25)).events[0].cost == 0.25
