"""How a call in an ATIF trajectory ended. The format has no field for that, so each converter has its own."""

import re

from recorder.formats.claude_code.outcomes import note_patch
from recorder.formats.codex.outcomes import read_outcome
from recorder.normalize.conversation import Conversation
from recorder.normalize.jsontext import as_integer, as_object, as_text, object_in
from recorder.normalize.results import end_call, ending_of_error
from recorder.normalize.tool_calls import is_refusal
from tracestore.model.events import STATUSES, Event, Json, Status

_WORDS: dict[str, Status] = {
    **{status: status for status in STATUSES},
    **dict.fromkeys(("success", "completed", "done"), "ok"),
    **dict.fromkeys(("failure", "failed"), "error"),
    "rejected": "denied",
}
_RETURN_CODE = re.compile(r"<returncode>(-?\d{1,15})</returncode>")
# These converters mark each failed call, but not a command's exit code.
_MARK_FAILURES = ("opencode", "kimi-code")


def add_outcome(into: Conversation, call: Event, extra: Json, details: Json, program: str | None) -> None:
    """Set the status, exit code and patch of a call that has its output.

    `extra` is its result's, and `details` are what Codex's converter says of it under the step's.
    `program` is the agent that the trajectory names.
    """
    output = call.output or ""
    note_patch(call, as_object(as_object(extra.get("tool_result_metadata")).get("tool_use_result")))
    call.patch = as_text(extra.get("patch")) or call.patch
    call.reply = as_text(extra.get("reply"))
    stated = _WORDS.get(str(extra.get("status")).lower())
    call.exit_code = _exit_code(extra | as_object(details.get("metadata")))
    if stated and stated == extra.get("status"):  # as we export it
        call.status = stated
    elif extra.get("tool_result_is_error"):
        end_call(into, call, ending_of_error(output))
    elif error := as_text(extra.get("error")):
        call.status = "denied" if is_refusal(error) else "unfinished" if error == "Tool execution aborted" else "error"
    elif program == "codex" and call.exit_code is None:
        outcome = read_outcome(output)
        call.output, call.exit_code = outcome.output, outcome.exit_code
        is_running, has_failed = outcome.process is not None, details.get("status") == "failed"
        call.status = "unknown" if is_running else outcome.status or ("error" if has_failed else "unknown")
    else:
        told, code = _in_output(call, program)
        call.exit_code = code if call.exit_code is None else call.exit_code
        call.status = "error" if call.exit_code else stated or told or _flagged(call, extra, program)
    if permission := as_text(extra.get("permission")):
        into.add_permission(call, permission)


def _flagged(call: Event, extra: Json, program: str | None) -> Status:
    if extra.get("is_error") or extra.get("success") is False:
        return "error"
    is_checked = extra.keys() & {"is_error", "success", "tool_result_is_error", "tool_result_metadata"}
    is_fine = call.exit_code == 0 or (program in _MARK_FAILURES and call.tool != "bash")
    return "ok" if is_checked or is_fine else "unknown"


def _in_output(call: Event, program: str | None) -> tuple[Status | None, int | None]:
    """The status and exit code in an output that the agent wrapped. Of any other agent, the output can say anything."""
    output = call.output or ""
    if program == "cursor-cli" and (result := object_in(output)):
        word = next(iter(result))
        return _WORDS.get(word), _exit_code(as_object(result[word]))
    if program == "mini-swe-agent":
        return None, int(found[1]) if (found := _RETURN_CODE.match(output)) else _exit_code(object_in(output) or {})
    return None, None


def _exit_code(told: Json) -> int | None:
    return as_integer(next((told[key] for key in ("exit_code", "exitCode", "returncode") if key in told), None))
