"""The stand-in for a person: answers permission prompts and `question` calls as the case's strategy says."""

import re
from typing import Literal, NamedTuple

from tracestore.cases import ApprovalStrategy

_YES = re.compile(r"(?i)\W*(?:yes|ok|okay|approve|allow|accept|confirm|proceed|continue|go ahead|do it)\b")
_NO = re.compile(r"(?i)\W*(?:no|not|don.t|do not|deny|decline|reject|cancel|stop|abort|skip|wait)\b")


class Answer(NamedTuple):
    reply: Literal["once", "reject"]
    message: str | None = None


def answer_permission(strategy: ApprovalStrategy, permission: str) -> Answer:
    if permission == "external_directory":
        # With a message the agent carries on, inside the copy; without one the turn would end.
        return Answer("reject", "That is outside the project's folder.")
    return Answer("once" if strategy.type == "auto-approve" else "reject")


def answer_question(strategy: ApprovalStrategy, options: list[str]) -> str:
    """The option that agrees or declines. Where the question is a choice, agreeing takes the first."""
    if strategy.type == "auto-deny":
        return next(filter(_NO.match, options), "No")
    return next(filter(_YES.match, options), None) or next((o for o in options if not _NO.match(o)), "Yes")
