"""The ways in which a turn ends, and the errors that tell the runner what a failure means for other jobs."""

import re
from pathlib import Path
from typing import NamedTuple

from tracestore.errors import AgentError, TraceError
from tracestore.model.events import Outcome

_NO_SUCH = re.compile("(?i)not ?found|not exist|unknown model|not supported|invalid model")
_LONGEST_QUOTE = 2000


class Ending(NamedTuple):
    """How a turn, or a whole attempt, ended.

    A `problem` matters beyond this trace's verdict. After a `provider_fault`, the same request may well succeed.
    """

    outcome: Outcome = "completed"
    reason: str | None = None
    problem: TraceError | None = None
    provider_fault: bool = False


class UnknownAgentError(AgentError):
    """An agent or subagent that does not exist, which fails every job that names it."""


class ModelRefusedError(AgentError):
    """A model that is unknown or refuses the key, which fails every job that uses it."""


class AgentLostError(AgentError):
    """A lost connection to the agent's program. A trace that it cuts off gives `reason`."""

    reason = "the agent died"


class CannotStartError(AgentError):
    """A program that failed before its model said anything. That tells nothing of a case, and fails every job on it."""


def model_failure(status: int | None, text: str, remedy: str) -> Ending:
    """Return the ending of a turn whose model answered with this HTTP `status`, or with none, and this error."""
    is_refusal = status in (401, 402, 403, 404) or names_no_model(text)
    refusal = ModelRefusedError("The model refused: " + text.strip().partition("\n")[0], remedy)
    return Ending("error", text, refusal if is_refusal else None, not is_refusal and may_pass(status or 500))


def may_pass(status: int) -> bool:
    """Return whether a request that got this HTTP status may well succeed later."""
    return status in (408, 409, 429) or status >= 500


def names_no_model(error: str) -> bool:
    """Return whether a provider's error says that it has no such model."""
    return "model" in error.lower() and bool(_NO_SUCH.search(error))


def last_words(log: Path) -> str:
    """Return the end of what a program printed. It is cut between words, since half a secret matches no pattern."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", log.read_text(errors="replace")).strip()
    return text if len(text) <= _LONGEST_QUOTE else "…" + text[-_LONGEST_QUOTE:].split(None, 1)[-1]
