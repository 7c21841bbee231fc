"""A case: what to say to an agent, how to answer it, and what to expect of it."""

import hashlib
import json
import re
from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, JsonValue, model_validator

from tracestore.cases.checks import (
    NO_TEXT,
    NO_VIOLATION,
    Assertion,
    Behavior,
    Count,
    Evaluator,
    Expected,
    ExpectedOutput,
    ExpectedViolation,
    Milliseconds,
    PostCondition,
    Text,
    Texts,
    Tools,
)
from tracestore.cases.policy import CasePolicy, PolicyName
from tracestore.config.drivers import DriverName
from tracestore.userfiles.validation import CamelCaseModel, Location, OneOrMore, Opposite, Unchecked

_ABSOLUTE_PATH = re.compile(r"(?<![\w.~/*:-])(?:/[\w.-]+)+/[\w.-]*\.\w+")


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"not a regular expression ({error})") from error
    return pattern


Patterns = OneOrMore[Annotated[str, AfterValidator(_compiles)]]


class Prompt(CamelCaseModel):
    """One message to the agent, which begins a turn. Text alone is its `text`."""

    shorthand = "text"
    text: str
    only_if_asked: bool = False
    delay_ms: Count = 0
    expect_context: bool | None = None
    context_file: Text | None = None


class SmartApproval(CamelCaseModel):
    """The options of the `smart` strategy, which decides by a limit, then by tool, then by pattern."""

    max_approvals: Count | None = None
    denied_tools: Tools = []
    allowed_tools: Annotated[Tools, Opposite("deniedTools")] = []
    deny_patterns: Patterns = []
    approve_patterns: Annotated[Patterns, Opposite("denyPatterns")] = []
    default_decision: bool = True


class ApprovalStrategy(CamelCaseModel):
    """The way that the agent's permission prompts and questions are answered. Text alone is its `type`."""

    shorthand = "type"
    type: Literal["auto-approve", "auto-deny", "smart"] = "auto-approve"
    config: SmartApproval = Field(default_factory=SmartApproval)

    @model_validator(mode="after")
    def _only_smart_has_options(self) -> Self:
        if self.type != "smart" and self.config.model_fields_set:
            raise ValueError("'config' needs 'type: smart'")
        return self


class _Heading(CamelCaseModel):
    """The keys that a case and a file of several cases have in common."""

    editor_schema: str | None = Field(None, alias="$schema")
    id: Text | None = None
    name: str | None = None
    description: str | None = None
    metadata: JsonValue = None
    category: str | None = None
    tags: OneOrMore[str] = []
    driver: DriverName | None = None
    agent: Text | None = None
    model: Text | None = None
    timeout: Milliseconds | None = None
    approval_strategy: ApprovalStrategy = Field(default_factory=ApprovalStrategy)


class Case(_Heading):
    """A test case: what to say to an agent, and what to expect of it. Only `prompt` or `prompts` is required."""

    prompt: str | None = None
    prompts: OneOrMore[Prompt] = []
    attachments: Texts = []
    behavior: Behavior = Field(default_factory=Behavior)
    expected_violations: Annotated[OneOrMore[ExpectedViolation], NO_VIOLATION] = []
    assertions: OneOrMore[Assertion] = []
    expectations: OneOrMore[Assertion] = []
    evaluators: OneOrMore[Evaluator] = []
    post_conditions: OneOrMore[PostCondition] = []
    expected_output: Annotated[OneOrMore[ExpectedOutput], NO_TEXT] = []
    expected: Expected = Field(default_factory=Expected)
    policies: dict[PolicyName, CasePolicy] = {}
    expected_behavior: Annotated[OneOrMore[str], Unchecked("it is prose")] = Field([], alias="expected_behavior")

    @model_validator(mode="after")
    def _has_something_to_say(self) -> Self:
        if self.prompt is None and not self.prompts:
            raise ValueError("a case needs either 'prompt' or 'prompts'")
        if self.prompt is not None and self.prompts:
            raise ValueError("with 'prompts', 'prompt' would not be sent. Make it the first of them")
        if not all(turn.text.strip() for turn in self.turns):
            raise ValueError("a prompt is empty")
        if self.turns[0].only_if_asked:
            raise ValueError("the first prompt cannot have 'onlyIfAsked', as no reply comes before it")
        return self

    @property
    def turns(self) -> list[Prompt]:
        return self.prompts or [Prompt(text=self.prompt or "")]

    @property
    def commands(self) -> list[str]:
        """The shell lines of its `postConditions`, in their order."""
        return [condition.command for condition in self.post_conditions if condition.command]

    @property
    def absolute_paths(self) -> list[str]:
        """The files that its prompts name from the file system's root."""
        return [path for turn in self.turns for path in _ABSOLUTE_PATH.findall(turn.text)]

    @property
    def named_violations(self) -> list[tuple[Location, ExpectedViolation]]:
        """The entries of `expectedViolations` and of the older `expected.violations`, each with its location."""
        return [
            *((("expectedViolations", number), each) for number, each in enumerate(self.expected_violations)),
            *((("expected", "violations", number), each) for number, each in enumerate(self.expected.violations)),
        ]

    @property
    def prompts_hash(self) -> str:
        """A hash of the prompts, with their conditions, and the attachments' names. A trace with another hash is stale.

        Only the words count, not the layout of the YAML.
        """
        words: list[Any] = [turn.text.split() + ["only if asked"] * turn.only_if_asked for turn in self.turns]
        return hashlib.sha256(json.dumps(words + self.attachments).encode()).hexdigest()[:16]


class SeveralCases(_Heading):
    """A file of several cases, listed under `test_cases`.

    Its `driver`, `agent`, `model`, `timeout`, `category` and `approvalStrategy` are their defaults, and its `tags` add
    to theirs.
    """

    test_cases: Annotated[OneOrMore[Case], Field(min_length=1)] = Field(alias="test_cases")

    @model_validator(mode="after")
    def _ids_tell_them_apart(self) -> Self:
        for name, times in Counter(self.cases_ids).items():
            if times > 1:
                raise ValueError(f"{times} of the test_cases have the id '{name}'")
        return self

    @property
    def cases_ids(self) -> list[str]:
        return [case.id or str(number) for number, case in enumerate(self.test_cases, 1)]

    @property
    def cases(self) -> list[Case]:
        shared = self.model_fields_set & {"category", "driver", "agent", "model", "timeout", "approval_strategy"}
        return [
            case.model_copy(
                update={key: getattr(self, key) for key in shared - case.model_fields_set}
                | {"tags": [*self.tags, *case.tags]}
            )
            for case in self.test_cases
        ]
