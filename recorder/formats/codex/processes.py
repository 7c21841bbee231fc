"""A command that outlives its call. Codex polls it, and types into it, with `write_stdin`."""

import re
from datetime import datetime

from recorder.formats.codex.outcomes import Outcome
from recorder.normalize.code_mode.values import UNKNOWN_WORD
from recorder.normalize.jsontext import as_text
from recorder.normalize.tool_calls import command_line
from tracestore.model.events import Event
from tracestore.shell import parser

_INTERRUPT = "\x03"
_SHELL = re.compile(r"(?:^|[\s/;&])(?:(?:ba|z|da|k|fi)?sh|\$SHELL)(?: +--?(?!c\b)[a-z]+)*\s*\Z")
_SHELL_PROMPT = re.compile(r"\w@[\w.-]+\b.*[$#%]\Z")
_OTHER_PROMPT = re.compile(r"\.\.\.|\(\w{3,4}\)|[\w.():>]*(?:>|=#)|.*(?:[?:]|[\[(]\w+(?:/\w+)+[\])])|\? .*")
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-9;?]*[A-Za-z]|\][^\x07]*\x07)")
_LONGEST_PROMPT = 300


def command_of(call: Event) -> str:
    args = call.args or {}
    return command_line(args.get("command") or args.get("cmd")) or ""


class Process:
    """A running command, to whose `call` all its later output and its exit code belong."""

    def __init__(self, call: Event) -> None:
        self.call = call
        self.was_interrupted = False
        self._is_shell = bool(_SHELL.search(command_of(call)))
        self._folder = as_text((call.args or {}).get("workdir")) or "."
        self._speaker = call  # the command whose output comes next
        self._unsent = ""  # what has been typed since the last line's end

    @property
    def has_commands(self) -> bool:
        """Whether commands were typed into it, which then hold their own output."""
        return self._speaker is not self.call

    def type(self, writer: Event) -> None:
        """Take in a `write_stdin` call. The whole lines that it types at a shell's prompt become its command."""
        args = writer.args or {}
        typed = re.sub(r"\r\n?", "\n", as_text(args.get("chars")) or "")
        self.was_interrupted |= _INTERRUPT in typed
        if not self._awaits_command():
            return
        lines, _, self._unsent = (self._unsent + typed).rpartition(_INTERRUPT)[2].rpartition("\n")
        if lines.strip():
            writer.args, self._speaker = args | {"command": lines, "workdir": self._folder}, writer
            if following := parser.parse(f"{lines}\ntrue", self._folder):
                self._folder = following[-1].command.cwd or UNKNOWN_WORD

    def hear(self, writer: Event, outcome: Outcome, now: datetime | None) -> None:
        """Take in the outcome of a `write_stdin` call. A shell does not tell how the commands typed into it end."""
        writer.status, writer.end_ts = "unknown" if command_of(writer) else "ok", now
        if outcome.output and (self.has_commands or self.call.exit_code is None):  # else an item had it
            self._speaker.output = (self._speaker.output or "") + outcome.output
        if outcome.exit_code is not None and self.call.exit_code is None:
            self.call.status, self.call.exit_code, self.call.end_ts = outcome.status, outcome.exit_code, now
        elif outcome.status == "unknown" and self.call.status == "unfinished":  # a script printed only the output
            self.call.status = "unknown"

    def _awaits_command(self) -> bool:
        """Whether a shell reads what is typed next, to judge by the last prompt, or else by what was started."""
        shown = _TERMINAL_CODE.sub("", (self._speaker.output or "")[-_LONGEST_PROMPT:])
        prompt = re.split(r"[\r\n]", shown)[-1].strip()
        return bool(_SHELL_PROMPT.search(prompt)) or (self._is_shell and not _OTHER_PROMPT.fullmatch(prompt))
