"""What a tool call's record and result say: how it ended, what it touched, and what the person answered."""

import re

from recorder.formats.gemini_cli.prompts import loaded_files
from recorder.normalize.content import block_text, blocks, objects
from recorder.normalize.conversation import Conversation
from recorder.normalize.jsontext import as_list, as_object, as_text, object_in
from recorder.normalize.results import Ending, add_rejection, is_plan
from tracestore.model.events import Event, FileEffect, Json

_ERRORS: dict[Ending, re.Pattern[str]] = {
    "rejected": re.compile(
        r'\[Operation Cancelled\] Reason: User (?:denied execution|did not allow)|Tool "[^"]*" was canceled by the user'
    ),
    "denied": re.compile(
        r"Tool execution (?:denied by policy|blocked: |for \"[^\"]*\" (?:denied by policy|requires user confirmation))"
        r"|Agent execution stopped by hook|Path not in workspace"
        r"|\[Operation Cancelled\] Reason: User cancelled operation"  # it waited behind a rejected call
    ),
    "unfinished": re.compile(r"\[Operation Cancelled\]|Response was lost or interrupted|Operation interrupted or"),
}
_WRAPPED = re.compile(r"<untrusted_context[^>\n]*>\n(.*?)\n</untrusted_context>", re.DOTALL)
_PRINTED = re.compile(r"(?:Command: .*?\nDirectory: [^\n]*\n)?Output: (?:\(empty\))?", re.DOTALL)
_FACTS = re.compile(
    r"(?:\nError: \(none\))?(?:\nExit Code: (?:(?P<code>-?\d{1,10})|\(none\)))?(?:\nSignal: (?P<signal>\S+))?"
    r"(?:\nBackground PIDs: .*)?(?:\nProcess Group PGID: \S+)?(?=\n\n<hook_context>|\Z)"
)
_NOT_FINISHED = ("Command was automatically cancelled", "Command was cancelled by user")
_IN_BACKGROUND = re.compile(r"Command (?:moved to background \(|is running in background\. )PID: (\d+)")
_EXITED = re.compile(r"^- \[PID (\d+)\] EXITED: `(?:(?!\n- \[PID ).)*` \(Exit Code: (\d+)\)", re.MULTILINE | re.DOTALL)
_SUBAGENT = re.compile(r"Subagent '([^'\n]+)' finished\.\nTermination Reason: (\w+)")
_FEEDBACK = re.compile(r"Plan rejected\. User feedback: (.*)\n\nThe plan is stored at", re.DOTALL)
_ONE_OF_MANY = re.compile(r"^--- ((?:/|[A-Za-z]:\\).*) ---$", re.MULTILINE)
_DISCOVERED = "\n--- Newly Discovered Project Context ---\n"


def part_text(part: Json) -> str:
    return block_text(as_object(part.get("inlineData")) or part)


def end_call(into: Conversation, call: Event, result: object, record: Json) -> None:
    """Give `call` its output and status from the parts of its `result`. Its `record` is empty if the log has none."""
    output, error = _texts(result, call.event_id)
    call.output = "\n".join(filter(None, [error, output]))
    ending: Ending = "unfinished" if record.get("status") == "cancelled" else "ok"
    if error or record.get("status") == "error":
        worded = (name for name, wording in _ERRORS.items() if wording.match(call.output))
        ending = next(worded, "error" if ending == "ok" else ending)
    call.status = "denied" if ending == "rejected" else ending
    _note_change(call, as_object(record.get("resultDisplay")))
    if ending == "rejected":
        into.is_stopped = True
        add_rejection(into, call)
    elif ending == "ok":
        call.files = loaded_files(output.partition(_DISCOVERED)[2]) or None
        _read_output(into, call, output, as_object(record.get("resultDisplay")))


def _texts(result: object, call_id: str | None) -> tuple[str, str]:
    """A result's output and its error. A resumed session gives each call the results of its whole step."""
    parts = list(blocks(result))
    starts = [number for number, part in enumerate(parts) if "functionResponse" in part] or [0]
    own = [start for start in starts[1:] if as_object(parts[start]["functionResponse"]).get("id") == call_id]
    start = (own or starts)[0]
    outputs, error = [], ""
    for part in parts[start : next((later for later in starts if later > start), None)]:
        if answer := as_object(part.get("functionResponse")):
            response = as_object(answer.get("response"))
            error = as_text(response.get("error")) or ""
            outputs.append(as_text(response.get("output", None if error else response or None)) or "")
            outputs += map(part_text, objects(answer.get("parts")))
        else:
            outputs.append(part_text(part))
    output = "\n".join(outputs)
    return wrapped[1] + output[wrapped.end() :] if (wrapped := _WRAPPED.match(output)) else output, error


def _note_change(call: Event, shown: Json) -> None:
    """Take an edit's diff from what the person was `shown`, and its folder: a plan's path is not the project's."""
    _, start, hunks = (as_text(shown.get("fileDiff")) or "").partition("\n@@")
    if start and call.status == "ok":
        call.patch = f"@@{hunks}"
    real, asked = as_text(shown.get("filePath")) or "", as_text((call.args or {}).get("file_path"))
    if asked and real.replace("\\", "/").endswith(f"/plans/{asked}"):
        call.extra = (call.extra or {}) | {"cwd": real[: -len(asked) - 1]}


def _read_output(into: Conversation, call: Event, output: str, shown: Json) -> None:
    """Take in the `output` of a call that the log calls a success, as it does whenever the tool itself worked."""
    if call.native_tool == "run_shell_command":
        _end_command(into, call, output)
    elif call.native_tool == "list_background_processes":
        for process, code in _EXITED.findall(output):
            into.background.note_end(process, "completed" if code == "0" else "failed", f"exit code {code}")
    elif call.native_tool == "read_many_files":
        paths = as_list(shown.get("files")) or _ONE_OF_MANY.findall(output)
        call.files = [FileEffect("read", str(path), "tool") for path in paths] + (call.files or [])
    elif is_plan(call):
        _end_plan(into, call, output)
    elif call.tool == "question":
        answers = as_object((object_in(output) or {}).get("answers"))
        call.reply = "\n".join(map(str, answers.values())) or None
        call.status = "denied" if output.startswith("User dismissed") else "ok"
    elif ended := _SUBAGENT.match(output):
        call.tool, call.subagent, call.status = "task", ended[1], "ok" if ended[2] == "GOAL" else "error"


def _end_command(into: Conversation, call: Event, output: str) -> None:
    if started := _IN_BACKGROUND.match(output):
        into.background.note_result(call, started[1])
    elif output.startswith(_NOT_FINISHED):
        call.status = "unfinished"
    elif output.startswith("Command injection detected"):
        call.status = "denied"
    elif facts := _FACTS.search(output):
        printed = _PRINTED.match(output)
        call.output = output[printed.end() if printed else 0 : facts.start()] + output[facts.end() :]
        is_killed = facts["signal"] not in (None, "0", "(none)")
        call.exit_code = int(facts["code"]) if facts["code"] else 0 if printed and not is_killed else None
        call.status = "error" if call.exit_code or is_killed else "ok"


def _end_plan(into: Conversation, call: Event, output: str) -> None:
    if output.startswith("Plan approved"):
        call.reply = "Approved"
    elif output.startswith(("Plan rejected", "User cancelled")):
        call.status, call.reply = "denied", "No"
        if words := _FEEDBACK.match(output):
            into.add_aside(words[1], call)
    else:
        call.status = "error"
