"""What the proxy makes of Claude Code's traffic."""

from tests.support.exchanges import exchange, message, transcribed

REJECTED = "The user doesn't want to proceed with this tool use. "


def text(words):
    return {"type": "text", "text": words}


def use(call_id, name="Bash"):
    return {"type": "tool_use", "id": call_id, "name": name, "input": {}}


def result(call_id, output, failed=False):
    return {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": failed}


def events_of(*turns):
    """The events of a conversation in which the user's role and the model's take turns."""
    messages, exchanges = [], []
    for sent, answered in zip(turns[::2], turns[1::2], strict=True):
        messages.append({"role": "user", "content": sent})
        exchanges.append(exchange("/messages", {"messages": messages}, message(None, *answered)))
        messages.append({"role": "assistant", "content": answered})
    return [event for event in transcribed(*exchanges).events if event.kind != "model_call"]


def test_the_person_is_heard_and_stopped_calls_are_no_failures():
    attached = (
        '<system-reminder>\nCalled the Read tool with the following input: {"file_path":"a.md"}\n</system-reminder>'
    )
    mid_turn = "The user sent a new message while you were working:\nNot the tags.\n\nIMPORTANT: After completing it..."
    events = events_of(
        [text(attached), text("<command-message>ship</command-message><command-name>/ship</command-name>"), text("Go")],
        [use("a"), use("b")],
        [result("a", "PreToolUse:Bash hook error: no", True), result("b", "Cancelled: parallel", True), text(mid_turn)],
        [use("c", "Skill")],
        [result("c", "Launching skill: release"), text("Push by force.")],
        [use("d", "ExitPlanMode")],
        [result("d", "User has approved your plan.\n\n## Approved Plan:\nTag it.")],
        [use("e"), use("f")],
        [*(result(call, REJECTED + "STOP what you are doing", True) for call in "ef"), text("Tomorrow.")],
        [text("Fine.")],
    )
    assert events[0].files == [("read", "a.md", "attachment")]
    assert [(event.author or event.reply or event.status, event.text) for event in events[1:]] == [
        ("human", "/ship"),
        ("denied", None),
        ("unfinished", None),
        ("human", "Not the tags."),
        ("ok", None),
        ("system", "Push by force."),
        ("Approved", "Tag it."),
        ("reject", None),
        ("denied", None),
        ("denied", None),
        ("human", "Tomorrow."),
        ("agent", "Fine."),
    ]
