"""The stand-in for a person, who answers permission prompts and `question` calls as the case's strategy says."""

import re
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from recorder.normalize.content import objects
from recorder.normalize.tool_names import neutral_name
from recorder.normalize.user_text import OUTSIDE_PROJECT
from tracestore.cases.case import ApprovalStrategy
from tracestore.config.tools import stands_for
from tracestore.model.events import Json
from tracestore.shell.parser import Step, parse

_YES = re.compile(r"(?i)\W*(?:yes|ok|okay|approve|allow|accept|confirm|proceed|continue|go ahead|do it)\b")
_NO = re.compile(r"(?i)\W*(?:no|not|don.t|do not|deny|decline|reject|cancel|stop|abort|skip|wait)\b")


class PermissionAnswer(NamedTuple):
    """The reply to a permission prompt, with a `message` for the agent."""

    reply: Literal["once", "reject"]
    message: str | None = None


class Approver:
    """A case's approval strategy, applied to one attempt, whose approvals it counts.

    `outside_files` are not refused for where they lie.
    """

    def __init__(self, strategy: ApprovalStrategy, outside_files: Collection[str] = ()) -> None:
        self._strategy = strategy
        self._outside_files = outside_files
        self._given = 0

    def lets_out(self, paths: Collection[str]) -> bool:
        """Return whether a call may reach these paths outside the workspace."""
        return bool(paths) and set(paths) <= set(self._outside_files)

    def answer_permission(
        self, permission: str, tool: str | None, subjects: Sequence[str], via: str = ""
    ) -> PermissionAnswer:
        """Grant or refuse a request about `subjects`, its commands or paths. `write` asks under `edit`.

        `via` is the agent's own tool, where one does the work of several.
        """
        if permission == "external_directory" and not self.lets_out(subjects):
            # With a message the agent carries on, inside the project; without one the turn would end.
            return PermissionAnswer("reject", OUTSIDE_PROJECT)
        names = [*filter(None, [via]), tool or permission, permission, neutral_name(tool or permission)]
        if permission == "edit" and tool != "edit":  # a patch, or a call that has not been seen yet
            names.append("write")
        return PermissionAnswer("once" if self._approves(names, subjects) else "reject")

    def answer_question(self, question: str, options: list[str]) -> str:
        """Return the option that agrees or declines. Where the question is a choice, agreeing takes the first."""
        if not self._approves(["question"], [question]):
            return next(filter(_NO.match, options), "No")
        return next(filter(_YES.match, options), None) or next((o for o in options if not _NO.match(o)), "Yes")

    def answer_asked(self, asked: Json) -> str:
        """Answer a question as the agents' tools all give it: its `question`, and `options` with a `label`."""
        options = [option["label"] for option in objects(asked.get("options"))]
        return self.answer_question(asked.get("question", ""), options)

    def _approves(self, names: Sequence[str], subjects: Sequence[str]) -> bool:
        approved = self._strategy.type != "auto-deny" and self._decide(names, subjects)
        self._given += approved
        return approved

    def _decide(self, names: Sequence[str], subjects: Sequence[str]) -> bool:
        """Apply the strategy's options; with none, all is approved. `names` are the tool's, the most exact first."""
        options = self._strategy.config
        if options.max_approvals is not None and self._given >= options.max_approvals:
            return False
        for name in names:
            for tools, decision in ((options.denied_tools, False), (options.allowed_tools, True)):
                if any(stands_for(written, name) for written in tools):
                    return decision
        if any(re.search(pattern, subject) for pattern in options.deny_patterns for subject in subjects):
            return False
        # Each command of a shell line must fit, or `^ls` would let `ls; rm x` through.
        fitting = [any(re.search(pattern, subject) for pattern in options.approve_patterns) for subject in subjects]
        return (bool(fitting) and all(fitting)) or options.default_decision


def commands_in(line: str) -> list[str]:
    """Return each command of a shell line, as a strategy's patterns see it."""
    return [_spelled(step) for step in parse(line)] or [line]


def _spelled(step: Step) -> str:
    redirections = (f"{each.op} {each.target}" for each in step.command.redirects)
    return " ".join([*step.arguments.variables, step.command.program, *step.command.args, *redirections]).strip()
