"""Shell commands that Claude Code runs in the background, whose outcome comes after their call's result."""

import re

from tracestore.model.events import Event, Status

_STARTED = re.compile(
    r"^(?:Command [^\n]{0,80}background(?:ed by user)? (?:with |\()ID:|Monitor started \(task) ([\w-]+)", re.MULTILINE
)
_NOTIFICATION = re.compile(r"<((?:task|bash)-notification)>(.*?)</\1>", re.DOTALL)
_TASK_ID = re.compile(r"<(?:task|shell)-id>([^<]+)</")
_STATE = re.compile(r"<status>(\w+)</status>")
_SUMMARY = re.compile(r"<summary>(.*?)</summary>", re.DOTALL)
_EXIT_CODE = re.compile(r"<exit_code>(-?\d{1,9})<|exit (?:code )?(-?\d{1,9})\)?$")
_PRINTED = re.compile(r"<(output|stdout|stderr)>\n?(.*)</\1>", re.DOTALL)
_STATUSES: dict[str, Status] = {"completed": "ok", "failed": "error", "killed": "unfinished", "stopped": "unfinished"}
_POLLS = ("TaskOutput", "BashOutput")
_STOPS = ("TaskStop", "KillShell", "KillBash")


class BackgroundCommands:
    """The calls of one session that only started a command. Each is `unknown` until a later record tells its end."""

    def __init__(self) -> None:
        self._calls: dict[str, Event] = {}

    def note_result(self, call: Event, task_id: str | None = None) -> None:
        """Take in a call that succeeded, which may have started, polled or stopped a command.

        `task_id` is that of the command that it started, where the source gives one beside the output.
        """
        output, args = call.output or "", call.args or {}
        if call.tool == "bash":
            found = _STARTED.match(output) or (args.get("run_in_background") and _STARTED.search(output))
            if task_id := task_id or (found[1] if found else None):
                call.status, self._calls[task_id] = "unknown", call
            return
        task_id = str(args.get("task_id") or args.get("bash_id") or args.get("shell_id"))
        if call.native_tool in _STOPS:
            self.note_end(task_id, "killed", "")
        elif call.native_tool in _POLLS and task_id in self._calls:
            report = _PRINTED.sub("", output)
            self.note_end(task_id, _first(_STATE, report), report)
            _add_output(self._calls[task_id], "\n".join(text for _, text in _PRINTED.findall(output)))

    def note_message(self, text: str) -> None:
        """Take in a message of the program's, which may say that commands have ended."""
        for _, report in _NOTIFICATION.findall(text) if self._calls else ():
            self.note_end(_first(_TASK_ID, report), _first(_STATE, report), _first(_SUMMARY, report))

    def note_end(self, task_id: str | None, state: str, report: str) -> None:
        """Give a command's call its outcome, if `state` is a final one. `report` may hold its exit code."""
        call = self._calls.get(task_id or "")
        if call and call.status == "unknown" and state in _STATUSES:
            code = _EXIT_CODE.search(report)
            call.status, call.exit_code = _STATUSES[state], int(code[1] or code[2]) if code else None


def _first(pattern: re.Pattern[str], text: str) -> str:
    return found[1] if (found := pattern.search(text)) else ""


def _add_output(call: Event, printed: str) -> None:
    """Add what a poll showed. Some versions give only what is new, and others all of it again."""
    notice, _, earlier = (call.output or "").partition("\n")
    if printed.strip():
        call.output = f"{notice}\n{printed if printed.startswith(earlier) else earlier + printed}"
