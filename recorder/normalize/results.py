"""What a tool result's wording tells, in Claude Code's logs and traffic: whether the call ran, and who stopped it."""

import re
from typing import Literal

from recorder.normalize.conversation import Conversation
from recorder.normalize.user_text import is_injected
from tracestore.model.events import Event

# A person `rejected` the call; it was `denied` by a hook, a rule or the sandbox, or for want of anyone to ask.
Ending = Literal["ok", "error", "rejected", "denied", "unfinished"]

_EXIT_CODE = re.compile(r"(?:Error: )?Exit code:? (-?\d+)")
_WRAPPING = re.compile(r"(?:<tool_use_error>)?(?:Error: )?")
_REJECTED = re.compile(
    r"The user doesn't want to proceed|Permission for this tool use was denied\. The tool use was rejected"
    r"|The agent proposed a plan that was rejected by the user|\[Tool call refused by user"
)
_UNFINISHED = re.compile(
    r"Sibling tool call errored|Cancelled: |Streaming fallback|Interrupted by user|\[Tool call |"
    r"The user doesn't want to take this action|(?:Exit code \d+\n)?\[Request interrupted"
)
_DENIED = re.compile(
    r"Claude requested permissions to|Permission (?:to (?:use|read|edit|write)|for this) |Blocked(?::| by hook)"
    r"|(?:Hook |Execution stopped by )?PreToolUse\b|\w+ operation blocked by hook|Tool permission request failed"
)
# These follow the command or the path that they are about, so a command's own output could hold them too.
_DENIAL_REASON = re.compile(
    r"[^\n]{0,500}(?:(?:requires?|needs) (?:\w+ )?approval|was blocked\. For security"
    r"|denied by your permission settings)"
)
_WORDS = re.compile(r"[Tt]he user (?:said|provided the following reason for the rejection):\s*(.*)", re.DOTALL)
# The program's own text, where the person chose to talk about a question.
_NOT_THEIR_WORDS = ("The user wants to clarify", "The user has indicated they have provided enough")
_PROGRAMS_NOTE = re.compile(r"\n\n(?:<system-reminder>|Note: The user's next message may)")
_ANSWERED = ("User has answered your question", "Your questions have been answered", "The user answered")
_ANSWER = re.compile(r'"="(.*?)"(?=, "|\. [A-Z]| user notes: | selected preview:|\.?$)', re.DOTALL)
_APPROVED_PLAN = re.compile(r"^## Approved Plan[^\n]*\n(.*)", re.MULTILINE | re.DOTALL)


def ending_of_error(output: str) -> Ending:
    """How a call ended, going by the wording of a result that is flagged as an error."""
    start = wrapping.end() if (wrapping := _WRAPPING.match(output)) else 0
    if _REJECTED.match(output, start):
        return "rejected"
    if _UNFINISHED.match(output, start):
        return "unfinished"
    if _EXIT_CODE.match(output):
        return "denied" if "\n<sandbox_violations>" in output else "error"
    return "denied" if _DENIED.match(output, start) or _DENIAL_REASON.match(output) else "error"


def end_call(conversation: Conversation, call: Event, ending: Ending, task_id: str | None = None) -> None:
    """Give `call`, which has its output, its status, and add what the person did or said with it.

    `task_id` names the command that it started in the background, if the source says so.
    """
    output = call.output or ""
    if ending == "rejected":
        _reject(conversation, call, output)
    elif ending == "ok":
        call.status = "ok"
        conversation.background.note_result(call, task_id)
        _note_answer(call, output)
        if output.startswith("Launching skill: "):
            conversation.expanding = call
    else:
        call.status = ending
        call.exit_code = int(found[1][:15]) if ending == "error" and (found := _EXIT_CODE.match(output)) else None


def is_plan(call: Event) -> bool:
    return (call.native_tool or "").lower().replace("_", "") == "exitplanmode"


def add_rejection(conversation: Conversation, call: Event) -> None:
    """Add the person's no to `call`: a plan's reply, or a refused permission. A dismissed question has neither."""
    if is_plan(call):
        call.reply = "No"
    elif call.tool != "question":
        conversation.add_permission(call, "reject")


def _reject(conversation: Conversation, call: Event, output: str) -> None:
    found = _WORDS.search(output)
    words = _PROGRAMS_NOTE.split(found[1])[0].strip() if found else ""
    call.status = "denied"
    if conversation.is_stopped and not words:
        return  # it waited behind a rejected call and gets the same wording, though nobody was asked about it
    conversation.is_stopped = "STOP what you are doing" in output
    add_rejection(conversation, call)
    if words and not words.startswith(_NOT_THEIR_WORDS) and not is_injected(words):
        conversation.add_aside(words, call)


def _note_answer(call: Event, output: str) -> None:
    if is_plan(call) and output.startswith("User has approved"):
        call.text, call.reply = (found[1] if (found := _APPROVED_PLAN.search(output)) else None), "Approved"
    elif call.tool == "question" and output.startswith(_ANSWERED):
        call.reply = "\n".join(_ANSWER.findall(output)) or None
