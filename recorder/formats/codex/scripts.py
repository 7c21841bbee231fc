"""A code-mode script as the calls that it makes."""

import re
from collections.abc import Iterator

from recorder.formats.codex.items import tool_name
from recorder.formats.codex.outcomes import Outcome, read_outcome
from recorder.formats.codex.printed import Printed, result_fields
from recorder.formats.codex.processes import command_of
from recorder.normalize.code_mode.outline import Outline, arguments_of
from recorder.normalize.code_mode.values import UNKNOWN_WORD, Result
from recorder.normalize.conversation import Conversation
from recorder.normalize.jsontext import as_integer, as_text
from tracestore.model.events import Event, Json

_HEADER = re.compile(r"Script (completed|failed|terminated|running with cell ID (\S+))\n(?:.*\n)*?Output:\n?")
_ERROR = "Script error:\n"
_OWN_ERROR = re.compile(r"[A-Z]\w*Error\b|Error:")
_PATCHED_FILE = re.compile(r"^\*\*\* \w+ File: (?:.*[/\\])?(.+?)\s*$", re.MULTILINE)


class ScriptRun:
    """The events of one script: an `other` event that holds its code, and a tool call for each call in it.

    The first call has the script's id. `cell` names the script while it runs on after its first output.
    """

    def __init__(self, conversation: Conversation, call_id: str | None, code: str, outline: Outline) -> None:
        self.cell: str | None = None
        self._conversation, self._outline = conversation, outline
        self._record = conversation.add(
            "other", call_id and f"{call_id}/script", in_step=True, text="script", args={"input": code}
        )
        self._record.native_tool = "exec"
        self.calls = [
            conversation.call(
                call_id and (f"{call_id}/{n + 1}" if n else call_id), tool_name(call.name), arguments_of(call)
            )
            for n, call in enumerate(outline.calls)
        ]
        for call in self.calls:
            if call.native_tool == "exec_command" and not command_of(call):
                call.args = (call.args or {}) | {"cmd": UNKNOWN_WORD}
        self._pieces: list[str] = []
        self._reported: set[int] = set()  # the calls that an item has told of
        self._answered: set[int] = set()  # those whose outcome has been read from the output
        self._is_open = True

    def starter_of(self, number: int) -> Event | None:
        """The call of this script whose process call `number` writes to, if there is one."""
        argument = self._outline.calls[number].argument
        process = argument.get("session_id") if isinstance(argument, dict) else None
        return self.calls[process.call] if isinstance(process, Result) else None

    def claim(self, name: str, args: Json) -> Event | None:
        """The call that an item with this name and these arguments tells of. Items name no call."""
        calls = [
            (number, call)
            for number, call in enumerate(self.calls)
            if number not in self._reported and call.kind == "tool_call" and _kind(call.native_tool) == _kind(name)
        ]
        same = [(number, call) for number, call in calls if _subject(call.args or {}) == _subject(args)]
        vague = [(number, call) for number, call in calls if call.tool != "bash" or UNKNOWN_WORD in command_of(call)]
        # Only a command can end after its script.
        found = same + vague if self._is_open else [each for each in same if each[1].tool == "bash"]
        if not found:
            return None
        self._reported.add(found[0][0])
        return found[0][1]

    def outcomes(self, pieces: list[str]) -> Iterator[tuple[Event, Outcome]]:
        """Take in the pieces of an output, and yield each call that it settles with its outcome."""
        header = _HEADER.match(pieces[0]) if pieces else None
        if header:
            pieces = [*filter(None, [pieces[0][header.end() :]]), *pieces[1:]]
        state = header[1] if header else read_outcome("\n".join(pieces)).status
        self.cell = header[2] if header else None
        self._is_open = self.cell is not None
        error = None if header or state not in ("error", "denied") else "\n".join(pieces)
        if state == "failed":
            before, _, error = (pieces or [""])[-1].rpartition(_ERROR)
            pieces = [*pieces[:-1], *filter(None, [before])]
        self._pieces += pieces
        printed = Printed(self._outline.prints, self._pieces, is_whole=state == "completed")
        results, rest = printed.results, "\n".join(printed.rest)
        if len(self.calls) == 1 and rest and "output" not in results[0] and not self._is_open:
            results[0], rest = result_fields(rest) | results[0], ""
        self._record.output = rest or None
        if error is not None:
            yield from self._blame(error, {number for number, fields in results.items() if fields})
        for number, call in enumerate(self.calls):
            outcome = _outcome(results[number])
            is_over = state in ("completed", "failed") or outcome.status
            if number in self._answered or not is_over:
                continue
            self._answered.add(number)
            planned = self._outline.calls[number]
            if number in self._reported:
                call.output = outcome.output if call.tool not in ("bash", "edit") and outcome.output else call.output
            elif outcome.status:
                yield call, outcome
            else:  # a failed tool stops the script, but a failed command does not
                has_passed = results[number] or (state == "completed" and planned.is_certain and not planned.is_guarded)
                yield call, outcome._replace(status="ok" if has_passed and call.tool != "bash" else "unknown")

    def _blame(self, error: str, returned: set[int]) -> Iterator[tuple[Event, Outcome]]:
        """Give the script's error to the call that raised it. If that is in doubt, a failed `exec` call gets it."""
        outcome = read_outcome(error)._replace(output=error)
        outcome = outcome if outcome.status in ("denied", "unfinished") else outcome._replace(status="error")
        silent = [n for n in range(len(self.calls)) if n not in returned and not self._outline.calls[n].is_guarded]
        named = [n for n in silent if error.startswith(str(self.calls[n].native_tool))] or silent
        stopped = [n for n in named if n in self._reported and self.calls[n].status == outcome.status]
        suspects = [] if _OWN_ERROR.match(error) else stopped or [n for n in named if n not in self._reported]
        if len(suspects) == 1:
            last_wave = self._outline.calls[suspects[0]].wave
            self._answered.add(suspects[0])
            yield self.calls[suspects[0]], outcome
        else:
            last_wave = -1 if error.startswith("SyntaxError") and "JSON" not in error else len(self.calls) << 20
            yield self._conversation.call(None, "exec", self._record.args), outcome
        for number, (call, planned) in enumerate(zip(self.calls, self._outline.calls, strict=True)):
            if planned.wave > last_wave and number not in self._reported | returned:
                self._answered.add(number)
                call.kind, call.text, call.tool, call.status = "other", "call that a script never reached", None, None


def _kind(name: str | None) -> str:
    """A tool's name as scripts and items both spell it."""
    return "exec_command" if name == "shell_command" else re.sub(r"\W", "_", name or "")


def _subject(args: Json) -> object:
    """What tells a call from others of its tool. An item words a patch in its own way."""
    files = set(_PATCHED_FILE.findall(as_text(args.get("input")) or ""))
    return args.get("command") or args.get("cmd") or files or args


def _outcome(fields: Json) -> Outcome:
    output = as_text(fields.get("output"))
    if output and output.startswith("Exit code: ") and len(fields) == 1:  # some tools give a script text
        return read_outcome(output)
    return Outcome.of_command(output, as_integer(fields.get("exit_code")), as_integer(fields.get("session_id")))
