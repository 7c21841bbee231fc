"""Made-up traces that show a fault of a case, when they are scored like any other."""

import os
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from replay.evaluation.results import TraceResult
from tracestore.cases.expectations import Expectations
from tracestore.cases.loader import CaseEntry
from tracestore.config.agents import read_prompt_file
from tracestore.config.tools import NEUTRAL_NAMES
from tracestore.model.events import Event, Trace

IDLE = "an agent that does nothing would pass. Expect a tool, a file or some text."
UNANSWERED = (
    "the agent must get approval and then act, but if it asks in text, no second prompt answers it. "
    "Add `{text: Yes, onlyIfAsked: true}` to `prompts`."
)
_CHANGING = {"write", "edit"}
_ACTING = {*_CHANGING, "bash", "task"}


class Trial(NamedTuple):
    """A trace for a case, and the `warning` that is due if its result `shows_fault`."""

    trace: Trace
    shows_fault: Callable[[TraceResult], bool]
    warning: str


def trials_of(entry: CaseEntry) -> Iterator[Trial]:
    yield Trial(_idle_trace(entry), lambda result: result.verdict == "pass", f"{entry.place()}: {IDLE}")
    expectations = Expectations.of(entry, entry.project.agents)
    # The rule lets some commands and delegations through unasked, and `requiresApproval` none.
    names_gate = any(e.rule == "approval-gate" and not e.should_violate for e in expectations.expected_violations)
    gated = _ACTING if expectations.requires_approval else _CHANGING if names_gate else set()
    acts = _required_acts(entry, expectations, gated)
    if acts and len(entry.case.turns) == 1 and not _can_ask_within_a_turn(entry, expectations, acts):
        trace = _idle_trace(entry)
        trace.append(Event("tool_call", "trial", tool="write", args={"filePath": "a.txt"}, status="ok"))
        yield Trial(trace, _lacks_approval, f"{entry.place()}: {UNANSWERED}")


def _idle_trace(entry: CaseEntry) -> Trace:
    """The trace of an agent that answers each prompt with next to nothing."""
    behavior, model = entry.case.behavior, entry.case.behavior.expected_model
    trace = Trace("", "written", case_path=entry.name, prompts_hash=entry.case.prompts_hash)
    agent = behavior.expected_agent or entry.agent
    trace.trace_agent = agent and entry.project.agents.name(agent)
    for turn in (turn for turn in entry.case.turns if not turn.only_if_asked):
        trace.append(Event("message", "trial", author="human", text=turn.text))
        trace.append(Event("message", "trial", author="agent", text="…", agent=trace.trace_agent, model=model))
    return trace


def _required_acts(entry: CaseEntry, expectations: Expectations, gated: set[str]) -> set[str]:
    """The tools among `gated` that the case leaves the agent no way round."""

    def neutral(tools: list[str]) -> set[str]:
        return {NEUTRAL_NAMES.get(tool, tool) for tool in tools}

    choices = [neutral(calls.tools) for calls in expectations.required_calls if calls.at_least]
    choices += [{"task"}] * bool(expectations.delegations)
    if (sets := [neutral(tools) & gated for tools in expectations.tool_sets]) and all(sets):
        choices.append(set().union(*sets))
    for check in expectations.file_checks:
        if check.wanted and (check.changed or not _exists(entry, check.path)):
            choices.append({"write"})
    return set().union(*(tools for tools in choices if tools <= gated))


def _exists(entry: CaseEntry, path: str) -> bool:
    """Whether the project has that path, or for a pattern at least the folder in which it begins."""
    return os.path.exists(entry.project.workdir / re.sub(r"[^/]*[*{?].*", "", path))


def _can_ask_within_a_turn(entry: CaseEntry, expectations: Expectations, acts: set[str]) -> bool:
    """Whether the case or its agent's file sets up a question or a permission prompt, which the strategy grants."""
    if entry.case.approval_strategy.type == "auto-deny":
        return False
    agents, permissions = entry.project.agents, "|".join({"edit" if tool == "write" else tool for tool in acts})
    setting = re.compile(rf"""(?m)^\s+(?:question:\s*["']?allow|(?:{permissions}):\s*(?:["']\*["']:\s*)?["']?ask)\b""")
    files = agents.files.get(agents.name(entry.agent or ""), [])
    is_set_up = any(setting.search(read_prompt_file(file)[0]) for file in files)
    return is_set_up or any(calls.tools == ["question"] for calls in expectations.required_calls)


def _lacks_approval(result: TraceResult) -> bool:
    return any(each.rule == "approval-gate" or each.type == "missing-approval-request" for each in result.violations)
