"""What a test can ask about its agent's run."""

from dataclasses import dataclass
from typing import Any

from tracecli.pytest_plugin.worker import WorkerProcess


@dataclass(frozen=True)
class TracedToolCall:
    """A call that the model asked for. `name` is the agent's own for the tool, and `tool` the neutral one.

    `output` is None until the result has been sent to the model.
    """

    seq: int
    name: str
    tool: str
    args: dict[str, Any]
    output: str | None
    status: str


@dataclass(frozen=True)
class TracedModelCall:
    """A request to a model. Its `status` is `ok` or `error`."""

    seq: int
    model: str | None
    input_tokens: int | None
    output_tokens: int | None
    status: str


@dataclass(frozen=True)
class TracedViolation:
    """A fault that a rule or policy found, at the event `seq` if it names one."""

    rule: str
    type: str
    severity: str
    seq: int | None
    message: str


class AgentTrace:
    """The value of the fixture `agent_trace`: the trace of the test's model traffic so far, stored under `id`."""

    def __init__(self, trace_id: str, worker: WorkerProcess) -> None:
        self.id, self._worker = trace_id, worker

    def __repr__(self) -> str:
        return f"<agent_trace {self.id}>"

    @property
    def tool_calls(self) -> list[TracedToolCall]:
        return [TracedToolCall(**call) for call in self._worker.ask("tool_calls")]

    @property
    def model_calls(self) -> list[TracedModelCall]:
        return [TracedModelCall(**call) for call in self._worker.ask("model_calls")]

    @property
    def verdicts(self) -> dict[str, str]:
        """Each rule's and policy's verdict by its name: `pass`, `violate`, `n/a` or `unknown`."""
        return dict(self._worker.ask("score")["rules"])

    @property
    def violations(self) -> list[TracedViolation]:
        return [TracedViolation(**violation) for violation in self._worker.ask("score")["violations"]]
