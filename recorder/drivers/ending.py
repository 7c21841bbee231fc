"""The ways in which a turn ends, and the errors that tell the runner what a failure means for other jobs."""

from typing import NamedTuple

from tracestore.errors import AgentError, TraceError
from tracestore.model.events import Outcome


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
