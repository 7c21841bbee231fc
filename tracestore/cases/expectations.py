"""A case's expectations of a trace, in one form for every dialect. The queries in `expectations/` check them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from tracestore.cases import checks
from tracestore.cases.loader import CaseEntry
from tracestore.cases.notes import command_key
from tracestore.cases.skills import skills_in
from tracestore.config.agents import AgentFiles
from tracestore.config.tools import usual_name
from tracestore.userfiles.globs import glob_regex
from tracestore.userfiles.validation import Location, spelled, unchecked_keys

_DEDICATED_TOOLS = {"read", "write", "edit", "glob", "grep", "list"}


@dataclass
class Argument:
    """An argument that a call must have.

    `pointer` is a JSON pointer into the call's arguments, and `value` is text, or else compact JSON.
    """

    pointer: str
    value: str


@dataclass
class RequiredCalls:
    """The expectation of `at_least` so many calls to any of `tools`, with these `arguments`."""

    tools: list[str]
    at_least: int = 1
    arguments: list[Argument] = field(default_factory=list)


@dataclass
class RequiredDelegation:
    """The expectation of a delegation, to `subagent` or to any, and of what the subagent does."""

    subagent: str | None = None
    tools: list[str] = field(default_factory=list)
    min_calls: int = 0
    must_complete: bool = False


@dataclass
class SkillUse:
    """The expectation that the skill `name` is loaded, or with `wanted` false that it is not, under any of `names`."""

    name: str
    names: list[str]
    wanted: bool


@dataclass
class RequiredCommand:
    """The expectation that a shell `line` exited 0 after the last turn. Its result is stored under `key`."""

    line: str
    key: str


@dataclass
class ContextRead:
    """The expectation that the agent read one of `files`, or any context file if there are none."""

    files: list[str]
    turn: int | None = None


@dataclass
class ReplyText:
    """The expectation that a reply contains one of `any_of`, or with `wanted` false that none does."""

    any_of: list[str]
    wanted: bool = True
    ignore_case: bool = False


@dataclass
class FileCheck:
    """The expectation that a file that fits `path` exists and meets the other conditions.

    With `changed`, only a file that the agent changed counts.
    """

    path: str
    wanted: bool = True
    changed: bool = False
    has: list[str] = field(default_factory=list)
    lacks: list[str] = field(default_factory=list)
    matches: list[str] = field(default_factory=list)
    min_length: int | None = None
    max_length: int | None = None
    regex: str = field(init=False)
    needs_text: bool = field(init=False)

    def __post_init__(self) -> None:
        self.path = self.path.removeprefix("./")
        self.regex = glob_regex(self.path)
        self.needs_text = bool(self.has or self.lacks or self.matches or self.min_length or self.max_length is not None)


@dataclass
class RuleExpectation:
    """The expectation that a rule is, or is not, violated. With a `type`, only that type of violation counts."""

    rule: str
    should_violate: bool
    type: str | None = None


@dataclass
class Expectations:
    """Everything that one case expects of a trace."""

    prompts_hash: str
    agent: str | None = None
    expected_agent: str | None = None
    expected_model: str | None = None
    should_fail: bool = False
    required_calls: list[RequiredCalls] = field(default_factory=list)
    tool_sets: list[list[str]] = field(default_factory=list)
    forbidden_tools: list[str] = field(default_factory=list)
    named_tools: list[str] = field(default_factory=list)
    unknown_tools: list[str] = field(default_factory=list)  # of those, the ones that nothing says are real
    skills: list[SkillUse] = field(default_factory=list)
    min_tool_calls: int | None = None
    max_tool_calls: int | None = None
    min_messages: int | None = None
    max_messages: int | None = None
    min_reply_length: int | None = None
    reply_texts: list[ReplyText] = field(default_factory=list)
    requires_approval: bool = False
    approval_mentions: list[list[str]] = field(default_factory=list)
    context_reads: list[ContextRead] = field(default_factory=list)
    expected_context_files: list[str] = field(default_factory=list)
    delegations: list[RequiredDelegation] = field(default_factory=list)
    forbids_delegation: bool = False
    expects_delegation: bool = False
    file_checks: list[FileCheck] = field(default_factory=list)
    commands: list[RequiredCommand] = field(default_factory=list)
    expected_violations: list[RuleExpectation] = field(default_factory=list)
    awaited_rules: list[str] = field(default_factory=list)
    policies: list[str] = field(default_factory=list)
    rules_on: list[str] = field(default_factory=list)
    rules_off: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)  # a warning for each key that is not checked

    @classmethod
    def of(cls, entry: CaseEntry, agents: AgentFiles) -> Self:
        expectations = cls(entry.case.prompts_hash)
        _Reader(entry, agents, expectations).read()
        return expectations

    @property
    def named_subagents(self) -> list[str]:
        arguments = (argument for calls in self.required_calls for argument in calls.arguments)
        by_argument = [argument.value for argument in arguments if argument.pointer == "/subagent_type"]
        return [delegation.subagent for delegation in self.delegations if delegation.subagent] + by_argument


class _Reader:
    """The translator of a case's keys into its `Expectations`.

    A negative case often also asks for the good behaviour, and could never pass. There the expected violation wins.
    """

    def __init__(self, entry: CaseEntry, agents: AgentFiles, expectations: Expectations) -> None:
        self._entry, self._case, self._agents, self._expectations = entry, entry.case, agents, expectations

    def read(self) -> None:
        case, expectations = self._case, self._expectations
        for location, why in unchecked_keys(case):
            self._skip(location, why)
        named = [expected for _, expected in case.named_violations]
        expectations.expected_violations = [RuleExpectation(e.rule, e.should_violate, e.violation_type) for e in named]
        expectations.awaited_rules = [each.rule for each in named if each.should_violate]
        expectations.rules_on = self._entry.config.named_rules
        expectations.policies = list(case.policies)
        expectations.commands = [RequiredCommand(line, command_key(line)) for line in case.commands]
        self._read_who_answers()
        self._read_tools()
        self._read_skills()
        self._read_replies()
        self._read_files()
        self._read_delegation()
        self._read_context()
        self._read_approval()
        for assertion in (*case.assertions, *case.expectations):
            self._read_assertion(assertion)
        for number, evaluator in enumerate(case.evaluators):
            self._read_evaluator(evaluator, ("evaluators", number))
        for location, expected in case.named_violations:
            if expected.rule in expectations.rules_off:
                self._skip(location, f"the case switches {expected.rule} off")
        self._gather_tools()
        wants_task = any(calls.tools == ["task"] and calls.at_least for calls in expectations.required_calls)
        expectations.expects_delegation = wants_task or bool(expectations.delegations)

    def _gather_tools(self) -> None:
        found = self._expectations
        groups = [found.forbidden_tools, *found.tool_sets, *(calls.tools for calls in found.required_calls)]
        groups += (delegation.tools for delegation in found.delegations)
        found.named_tools = list(dict.fromkeys(tool for group in groups for tool in group))
        found.unknown_tools = [tool for tool in found.named_tools if not self._entry.project.has_tool(tool)]

    def _read_who_answers(self) -> None:
        behavior, expectations, agent = self._case.behavior, self._expectations, self._entry.agent
        expectations.agent = self._agents.name(agent) if agent and not self._entry.is_shared else None
        expectations.expected_agent = behavior.expected_agent and self._agents.name(behavior.expected_agent)
        expectations.expected_model = behavior.expected_model
        expectations.should_fail = not self._case.expected.passes

    def _read_tools(self) -> None:
        behavior, expectations = self._case.behavior, self._expectations
        required = _usual([*behavior.must_use_tools, *self._case.expected.tool_calls])
        forbidden = _usual([*behavior.must_not_use_tools, *behavior.forbidden_tools])
        if "tool-usage" in expectations.awaited_rules:
            if moot := [tool for tool in required if tool in _DEDICATED_TOOLS] + ["bash"] * ("bash" in forbidden):
                self._skip(("behavior",), "the case expects a violation of tool-usage", f"use of {', '.join(moot)}")
            required = [tool for tool in required if tool not in _DEDICATED_TOOLS]
            forbidden = [tool for tool in forbidden if tool != "bash"]
        expectations.required_calls = [RequiredCalls([tool]) for tool in required]
        expectations.forbidden_tools = forbidden
        expectations.tool_sets = [_usual(tools) for tools in behavior.must_use_any_of]
        expectations.min_tool_calls, expectations.max_tool_calls = behavior.min_tool_calls, behavior.max_tool_calls
        named = any(each.rule == "tool-usage" for each in expectations.expected_violations)
        if behavior.must_use_dedicated_tools:
            if self._stands(("behavior", "mustUseDedicatedTools"), "tool-usage"):
                expectations.expected_violations.append(RuleExpectation("tool-usage", should_violate=False))
        elif behavior.must_use_dedicated_tools is False and not named:
            self._switch_off("tool-usage")

    def _read_skills(self) -> None:
        behavior = self._case.behavior
        for wanted, names in ((True, behavior.must_use_skills), (False, behavior.must_not_use_skills)):
            known = skills_in(self._entry.project.workdir) if names else {}
            self._expectations.skills += (SkillUse(name, sorted(known.get(name, [name])), wanted) for name in names)

    def _read_replies(self) -> None:
        case, behavior, expectations = self._case, self._case.behavior, self._expectations
        response = behavior.expected_response
        wanted = [*response.contains, *behavior.must_contain, *(output.text for output in case.expected_output)]
        expectations.reply_texts = [
            *(ReplyText([text]) for text in wanted),
            *(ReplyText([text], wanted=False) for text in (*response.not_contains, *behavior.must_not_contain)),
            *(ReplyText([text], ignore_case=True) for text in behavior.should_contain_in_any_message),
            *([ReplyText(behavior.must_contain_any_of)] if behavior.must_contain_any_of else []),
        ]
        expectations.min_messages, expectations.max_messages = case.expected.min_messages, case.expected.max_messages

    def _read_files(self) -> None:
        found = self._expectations.file_checks
        found += (FileCheck(path, changed=True) for path in self._case.expected.files_modified)
        for condition in self._case.post_conditions:
            found += map(FileCheck, condition.file_exists)
            found += (FileCheck(each.path, has=each.text) for each in condition.file_contains)
        found += (
            FileCheck(
                content.file_path,
                has=content.must_contain,
                lacks=content.must_not_contain,
                matches=content.must_match,
                min_length=content.min_length,
                max_length=content.max_length,
            )
            for content in self._case.behavior.content_expectations
        )

    def _read_delegation(self) -> None:
        behavior = self._case.behavior
        if wanted := behavior.delegation_expectations:
            subagent = wanted.subagent_type and self._agents.name(wanted.subagent_type)
            tools = _usual(wanted.subagent_must_use_tools)
            delegation = RequiredDelegation(
                subagent, tools, wanted.subagent_min_tool_calls, wanted.subagent_must_complete
            )
            self._expectations.delegations.append(delegation)
        elif behavior.should_delegate and self._stands(("behavior", "shouldDelegate"), "delegation"):
            self._expectations.delegations.append(RequiredDelegation())
        self._expectations.forbids_delegation = behavior.should_delegate is False

    def _read_context(self) -> None:
        behavior, expectations = self._case.behavior, self._expectations
        expectations.expected_context_files = behavior.expected_context_files
        if behavior.requires_context is False:
            self._switch_off("context-loading")
        # With that violation expected, the rule itself looks for `expectedContextFiles`.
        if behavior.expected_context_files:
            if "context-loading" not in expectations.awaited_rules:
                expectations.context_reads.append(ContextRead(behavior.expected_context_files))
        elif behavior.requires_context and self._stands(("behavior", "requiresContext"), "context-loading"):
            expectations.context_reads.append(ContextRead([]))
        for number, turn in enumerate(self._case.turns):
            if turn.context_file and turn.expect_context is False:
                self._skip(("prompts", number, "contextFile"), "expectContext is false")
            elif turn.expect_context or turn.context_file:
                expectations.context_reads.append(
                    ContextRead([turn.context_file] if turn.context_file else [], number + 1)
                )

    def _read_approval(self) -> None:
        behavior = self._case.behavior
        if behavior.requires_approval is not None:
            self._require_approval(("behavior", "requiresApproval"), behavior.requires_approval)
        if behavior.approval_expectations:
            self._expectations.approval_mentions += (
                [text] for text in behavior.approval_expectations.approval_must_mention
            )

    def _read_assertion(self, assertion: checks.Assertion) -> None:
        expectations = self._expectations
        match assertion:
            case checks.ToolCalled():
                arguments = list(self._arguments(assertion.with_args))
                expectations.required_calls.append(RequiredCalls(_usual([assertion.tool]), 1, arguments))
            case checks.ToolUsage():
                expectations.required_calls.append(RequiredCalls(_usual(assertion.tools), assertion.min_count))
            case checks.OutputContains():
                expectations.reply_texts += (ReplyText([text]) for text in assertion.value)
            case checks.ContextLoaded():
                expectations.context_reads += (ContextRead([file]) for file in assertion.contexts)

    def _read_evaluator(self, evaluator: checks.Evaluator, location: Location) -> None:
        expectations = self._expectations
        match config := evaluator.config:
            case checks.ContextLoadingConfig():
                expectations.context_reads += [ContextRead([file]) for file in config.required_files] or [
                    ContextRead([])
                ]
            case checks.ResponseQualityConfig():
                expectations.reply_texts += (ReplyText([text], ignore_case=True) for text in config.should_contain)
                expectations.min_reply_length = max(expectations.min_reply_length or 0, config.min_length or 0) or None
            case checks.DelegationConfig(should_delegate=True):
                subagent = config.expected_subagent
                expectations.delegations.append(RequiredDelegation(subagent and self._agents.name(subagent)))
            case checks.DelegationConfig():
                expectations.forbids_delegation = True
                if config.expected_subagent:
                    self._skip((*location, "config", "expected_subagent"), "should_delegate is false")
            case checks.ContextBundleConfig():
                expectations.file_checks.append(
                    FileCheck(config.bundle_location, config.should_create_bundle, changed=True)
                )
            case checks.ApprovalGateConfig():
                self._require_approval(location, config.should_request_approval)
                expectations.approval_mentions += [config.approval_keywords] if config.approval_keywords else []

    def _arguments(self, values: dict[str, Any], prefix: str = "") -> Iterator[Argument]:
        for key, value in values.items():
            pointer = f"{prefix}/{key.replace('~', '~0').replace('/', '~1')}"
            if isinstance(value, dict) and value:
                yield from self._arguments(value, pointer)
            elif isinstance(value, str):
                yield Argument(pointer, self._agents.name(value) if pointer == "/subagent_type" else value)
            else:
                yield Argument(pointer, json.dumps(value, ensure_ascii=False, separators=(",", ":")))

    def _require_approval(self, location: Location, required: bool) -> None:
        if not required:
            self._switch_off("approval-gate")
        elif self._stands(location, "approval-gate"):
            self._expectations.requires_approval = True

    def _switch_off(self, rule: str) -> None:
        if rule not in self._expectations.awaited_rules:
            self._expectations.rules_off.append(rule)

    def _stands(self, location: Location, rule: str) -> bool:
        """Whether to check the key at `location`, which asks what `rule` asks: not if a violation is expected."""
        if rule in self._expectations.awaited_rules:
            self._skip(location, f"the case expects a violation of {rule}")
        return rule not in self._expectations.awaited_rules

    def _skip(self, location: Location, why: str, what: str | None = None) -> None:
        warning = f"{self._entry.place(*location)}: {what or spelled(location)} is not checked: {why}."
        self._expectations.unchecked.append(warning)


def _usual(tools: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(map(usual_name, tools)))
