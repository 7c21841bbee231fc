"""What the person said and did in Codex's and OpenCode's logs, apart from what only looks like it."""

from tests.support.examples import json_lines
from tests.support.opencode_storage import make_database
from tests.support.rollouts import called, event, rollout_of, said, typed

STORY = """SELECT trace_id, concat_ws(' ', coalesce(author, kind), text, reply, if(kind = 'tool_call', status, NULL),
        '@' || (SELECT coalesce(other.text, other.tool) FROM events other
            WHERE other.trace_id = events.trace_id AND other.seq = events.call_seq))
    FROM events WHERE kind <> 'model_call' ORDER BY seq"""
PLAN = event("item_completed", item={"type": "Plan", "text": "Move it"})
REFUSED = called("a", "exec_command", "exec command rejected by user", cmd="rm a")
DONE = said("assistant", "Done")
ROLLOUTS = {
    "an editor's context": (
        [typed("# Open tabs:\n## My request for Codex:\nYes"), said("user", "<recommended_plugins>")],
        ["system # Open tabs:\n", "human Yes", "system <recommended_plugins>"],
    ),
    "a plan": (
        [PLAN, typed("Why?"), DONE, typed("Implement the plan."), DONE, typed("Implement the plan.")],
        [
            *("human Why?", "agent Done", "human Implement the plan.", "tool_call Move it Approved ok"),
            *("agent Done", "human Implement the plan."),
        ],
    ),
    "a plan that is sent back": (
        [typed("PLEASE IMPLEMENT THIS PLAN:\nDrop it")],
        ["human PLEASE IMPLEMENT THIS PLAN:", "tool_call Drop it Approved ok"],
    ),
    "a review": (
        [event("entered_review_mode"), event("user_message", message="Review"), event("exited_review_mode"), DONE],
        ["human /review", "agent Done"],
    ),
    "stopped": (
        [typed("Go"), event("turn_aborted", reason="replaced"), event("turn_aborted", reason="interrupted")],
        ["human Go", "interruption"],
    ),
    "rolled back": (
        [typed("A"), typed("B"), *[event("thread_rolled_back", num_turns=1)] * 2],
        ["human A", "human B", "rewind @B", "rewind @A"],
    ),
    "refused by the person": ([REFUSED], ["permission reject @bash", "tool_call denied"]),
    "refused by a model": ([("turn_context", {"approvals_reviewer": "auto_review"}), REFUSED], ["tool_call denied"]),
}


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


def tool(name, error=None, **arguments):
    state = {"status": "error", "error": error} if error else {"status": "completed", "output": ""}
    return {"type": "tool", "tool": name, "callID": "c", "state": state | {"input": arguments}}


def user(*parts):
    return {"role": "user"}, parts


def agent(*parts, **info):
    return {"role": "assistant", **info}, parts


def export(session_id, *messages, **info):
    entries = []
    for number, (fields, parts) in enumerate(messages):
        ids = {"sessionID": session_id, "messageID": (key := f"{session_id}{number}")}
        own = {"id": key, "sessionID": session_id, "time": {"created": number + 2}, **fields}
        entries.append({"info": own, "parts": [{"id": f"{key}p{n}", **ids, **part} for n, part in enumerate(parts)]})
    return {"info": {"id": session_id, "time": {"created": 1, "updated": 9}, **info}, "messages": entries}


REJECTED = "The user rejected permission to use this specific tool call"
SESSIONS = {
    "ses_rejected": (
        [agent(tool("bash", f"{REJECTED} with the following feedback: Use uv"), tool("read"))],
        ["permission reject @bash", "tool_call denied", "tool_call ok", "human Use uv @bash"],
    ),
    "ses_ruled": ([agent(tool("bash", "The user has specified a rule which prevents you"))], ["tool_call denied"]),
    "ses_plan": ([agent(tool("plan_exit"))], ["tool_call The plan is complete. Start implementing it? Approved ok"]),
    "ses_stopped": ([agent(error={"name": "MessageAbortedError"})], ["interruption"]),
    "ses_plugin": (
        [user(text("[SYSTEM DIRECTIVE] Go on")), user(text("<system-reminder>A</system-reminder>No"))],
        ["system [SYSTEM DIRECTIVE] Go on", "human No", "system <system-reminder>A</system-reminder>"],
    ),
    "ses_command": ([user({"type": "subtask", "command": "review", "prompt": "Never ask"})], ["human /review"]),
    "ses_shell": (
        [
            user(text("The following tool was executed by the user", synthetic=True)),
            agent(tool("bash", command="git push -f"), parentID="ses_shell0"),
        ],
        ["system The following tool was executed by the user", "command !git push -f"],
    ),
}


def stories(trace):
    found = {}
    for name, line in trace.rows(STORY):
        found.setdefault(name, []).append(line)
    return found


def test_only_the_person_is_heard(trace):
    for number, (name, (lines, _)) in enumerate(ROLLOUTS.items()):
        trace.write(f"logs/{number}.jsonl", rollout_of(name, *lines))
    for name, (messages, _) in SESSIONS.items():
        trace.write(f"logs/{name}.json", export(name, *messages))
    assert trace.json("import", "logs")["unknown_records"] == {}
    assert stories(trace) == {name: story for name, (_, story) in (ROLLOUTS | SESSIONS).items()}
    assert trace.rows("SELECT prompts FROM traces WHERE trace_id = 'ses_rejected'") == [(0,)]


def test_a_revert_in_opencode_is_a_rewind(trace):
    messages = [user(text("A")), user(text("B")), agent(text("C"))]
    trace.write("logs/export.json", export("ses_export", *messages, revert={"messageID": "ses_export1"}))
    database = make_database(trace.root / "logs/opencode.db", [trace.write("db.json", export("ses_db", *messages))])
    database.executescript("""ALTER TABLE session ADD revert; UPDATE session SET revert = '{"messageID": "ses_db1"}'""")
    database.close()
    trace.write("logs/live.json", export("ses_live", *messages, user(text("D"))))
    frames = []
    for entry in export("ses_live", *messages)["messages"][1:]:
        frames += [
            {"type": "message.updated", "properties": {"info": entry["info"]}},
            {"type": "message.removed", "properties": {"sessionID": "ses_live", "messageID": entry["info"]["id"]}},
        ]
    trace.write("logs/live.jsonl", json_lines(*frames))
    trace("import", "logs")
    story = ["human A", "human B", "agent C", "rewind @B"]
    assert stories(trace) == {"ses_export": story, "ses_db": story, "ses_live": [*story, "human D"]}


def test_records_that_a_scrubber_gave_one_id_are_all_kept(trace):
    parts = [text(words, id="HIDDEN") for words in "BC"]
    session = export("ses_a", ({"role": "user", "id": "HIDDEN"}, [text("A")]), agent(*parts, id="HIDDEN"))
    assert "have the same id" in trace("import", trace.write("export.json", session)).err
    assert stories(trace) == {"ses_a": ["human A", "agent B", "agent C"]}
