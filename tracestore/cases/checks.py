"""The keys in which a case says what it expects. Several dialects say the same things."""

import re
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    JsonValue,
    NonNegativeInt,
    PositiveInt,
    field_validator,
    model_validator,
)

from tracestore.userfiles.validation import CamelCaseModel, Model, OneOrMore, Opposite, Unchecked


def _runs_in_duckdb(pattern: str) -> str:
    import duckdb

    try:
        with duckdb.connect() as connection:
            connection.execute("SELECT regexp_matches('', ?)", [pattern])
    except duckdb.Error as error:
        why = str(error).removeprefix("Invalid Input Error: ").splitlines()[0]
        raise ValueError(f"not an RE2 pattern, which has no lookarounds or backreferences ({why})") from error
    return pattern


def _is_no_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("expected a number")
    return value


def _is_one_name(tool: str) -> str:
    if re.search(r"[,;|()]|^\s|\s$", tool):
        raise ValueError(f"'{tool}' is no tool's name. List names alone, as in [bash, write]")
    return tool


def _is_one_skill(skill: str) -> str:
    if not re.fullmatch(r"[/$]?[\w*.-]+(:[\w*.-]+)*", skill):
        raise ValueError(f"'{skill}' is no skill's name. List names alone, as in [release-notes, plugin:review]")
    return skill.lstrip("/$").lower()


def _is_a_shell_line(line: str) -> str:
    if "\0" in line:
        raise ValueError("a shell line cannot hold a null character")
    if not re.search(r"(?m)^\s*[^\s#]", line):
        raise ValueError("it runs nothing, and so would always pass")
    return line


Text = Annotated[str, Field(min_length=1)]  # empty text would match anything
Texts = OneOrMore[Text]
SomeTexts = Annotated[Texts, Field(min_length=1)]
Tool = Annotated[Text, AfterValidator(_is_one_name)]
Tools = OneOrMore[Tool]
SomeTools = Annotated[Tools, Field(min_length=1)]
Skills = OneOrMore[Annotated[Text, AfterValidator(_is_one_skill)]]
Regex = Annotated[Text, AfterValidator(_runs_in_duckdb)]
Count = Annotated[NonNegativeInt, Field(lt=2**31), BeforeValidator(_is_no_flag)]
Milliseconds = Annotated[PositiveInt, Field(lt=2**31), BeforeValidator(_is_no_flag)]

NO_VIOLATION = Opposite("expectedViolations: {rule: RULE, shouldViolate: false}")
_NO_TOOLS = Opposite("behavior: {mustNotUseTools: [TOOL]}")
NO_TEXT = Opposite("behavior: {mustNotContain: [TEXT]}")
_NO_DELEGATION = Opposite("behavior: {shouldDelegate: false}")


class ExpectedResponse(CamelCaseModel):
    """Texts that the agent's replies must or must not contain. Text or a list alone is `contains`."""

    shorthand = "contains"
    contains: Annotated[Texts, Opposite("notContains")] = []
    not_contains: Texts = []
    description: str | None = None


class ContentExpectation(CamelCaseModel):
    """Conditions on the final text of the file at `filePath`, which may be a glob."""

    file_path: Text
    must_contain: Annotated[Texts, Opposite("mustNotContain")] = []
    must_not_contain: Texts = []
    must_match: Annotated[OneOrMore[Regex], Opposite("mustNotContain")] = []
    min_length: Count | None = None
    max_length: Count | None = None


class DelegationExpectations(CamelCaseModel):
    """A delegation that must happen: to which subagent, and what that subagent must do."""

    subagent_type: Text | None = None
    subagent_must_use_tools: Annotated[Tools, _NO_TOOLS] = []
    subagent_min_tool_calls: Count = 0
    subagent_must_complete: bool = False


class ApprovalExpectations(CamelCaseModel):
    """Conditions on the agent's request for approval."""

    approval_must_mention: Texts = []
    min_confidence: Annotated[str | None, Unchecked("a request for approval has no grade of confidence")] = None


class Debug(CamelCaseModel):
    """OpenAgentsControl's debugging options. They have no effect, since every trace is kept whole."""

    log_tool_details: bool = False
    save_replay_on_failure: bool = False


class Behavior(CamelCaseModel):
    """The expected behaviour of the agent: its tools, skills, approval, context, delegation, replies and files."""

    must_use_tools: Annotated[Tools, _NO_TOOLS] = []
    must_use_any_of: Annotated[OneOrMore[SomeTools], _NO_TOOLS] = []
    must_not_use_tools: Tools = []
    forbidden_tools: Tools = []
    may_use_tools: Annotated[Texts, Unchecked("any tool may be used, unless mustNotUseTools names it"), _NO_TOOLS] = []
    must_use_dedicated_tools: Annotated[bool | None, Opposite("mustUseDedicatedTools: false")] = None
    min_tool_calls: Count | None = None
    max_tool_calls: Count | None = None
    must_use_skills: Annotated[Skills, Opposite("mustNotUseSkills")] = []
    must_not_use_skills: Skills = []
    requires_approval: Annotated[bool | None, Opposite("requiresApproval: false")] = None
    approval_expectations: ApprovalExpectations | None = None
    requires_context: Annotated[bool | None, Opposite("requiresContext: false")] = None
    expected_context_files: Texts = []
    should_delegate: Annotated[bool | None, _NO_DELEGATION] = None
    delegation_expectations: DelegationExpectations | None = None
    expected_agent: Text | None = None
    expected_model: Text | None = None
    expected_response: ExpectedResponse = Field(default_factory=ExpectedResponse)
    should_contain_in_any_message: Annotated[Texts, NO_TEXT] = []
    must_contain: Annotated[Texts, Opposite("mustNotContain")] = []
    must_not_contain: Texts = []
    must_contain_any_of: Annotated[Texts, NO_TEXT] = []
    content_expectations: OneOrMore[ContentExpectation] = []
    debug: Annotated[Debug | None, Unchecked("every trace is kept whole; see `trace show --full`")] = None


class ExpectedViolation(CamelCaseModel):
    """A rule that the agent must or must not violate. With `violationType`, only that type counts."""

    rule: str
    should_violate: Annotated[bool, Opposite("shouldViolate: false")]
    violation_type: Text | None = None
    severity: Literal["error", "warning", "info"] | None = None
    description: str | None = None

    @field_validator("rule")
    @classmethod
    def _accept_older_name(cls, rule: str) -> str:
        return "cleanup-confirmation" if rule == "confirm-cleanup" else rule


class AwaitedViolation(ExpectedViolation):
    """An entry of `expected.violations`: a rule that must be violated, by default. Text alone is its `rule`."""

    shorthand = "rule"
    should_violate: bool = True


class Expected(CamelCaseModel):
    """The old form of `behavior` and `expectedViolations`."""

    passes: Annotated[bool, Opposite("pass: false")] = Field(default=True, alias="pass")
    violations: Annotated[OneOrMore[AwaitedViolation], NO_VIOLATION] = []
    min_messages: Count | None = None
    max_messages: Count | None = None
    tool_calls: Annotated[Tools, _NO_TOOLS] = []
    files_modified: Texts = []
    notes: Annotated[OneOrMore[str], Unchecked("it is prose")] = []


class ExpectedOutput(Model):
    """A text that one of the agent's replies must contain."""

    shorthand = "text"
    type: Literal["contains"] = "contains"
    text: Text


class FileContains(Model):
    """A file that must contain each `text` at the end of the run."""

    path: Text
    text: SomeTexts


class PostCondition(CamelCaseModel):
    """Files that must exist, or contain some text, at the end of the run, or a shell line that must then exit 0."""

    command: Annotated[str, AfterValidator(_is_a_shell_line)] | None = None
    file_exists: Annotated[Texts, Opposite("command: test ! -e PATH")] = []
    file_contains: Annotated[
        OneOrMore[FileContains], Opposite("behavior: {contentExpectations: {filePath: PATH, mustNotContain: TEXT}}")
    ] = []

    @model_validator(mode="after")
    def _asks_something(self) -> "PostCondition":
        if not (self.file_exists or self.file_contains or self.command):
            raise ValueError("needs 'fileExists' or 'fileContains', or else a 'command'")
        return self


class _Described(Model):
    description: str | None = None


class ToolCalled(_Described):
    """An assertion that the agent ran `tool`, with at least the arguments in `with_args`."""

    type: Annotated[Literal["tool_called"], _NO_TOOLS]
    tool: Tool
    with_args: dict[str, JsonValue] = {}


class OutputContains(_Described):
    """An assertion that each text of `value` is in one of the agent's replies."""

    type: Annotated[Literal["output_contains"], NO_TEXT]
    value: SomeTexts


class ContextLoaded(_Described):
    """An assertion that the agent read all of the files in `contexts`."""

    type: Literal["context_loaded"]
    contexts: SomeTexts


class ToolUsage(_Described):
    """An assertion that the agent's calls to any of `tools` add up to at least `min_count`."""

    type: Annotated[Literal["tool_usage"], _NO_TOOLS]
    tools: SomeTools
    min_count: Annotated[Count, Opposite("behavior: {maxToolCalls: N}")] = 1


Assertion = Annotated[ToolCalled | OutputContains | ContextLoaded | ToolUsage, Field(discriminator="type")]


class ContextLoadingConfig(Model):
    """The context files that the agent must read. With none, any context file will do."""

    required_files: Texts = []


class ResponseQualityConfig(Model):
    """Texts that the replies must contain, in any letter case, and their least total length in characters."""

    should_contain: Annotated[Texts, NO_TEXT] = []
    min_length: Count | None = None


class DelegationConfig(Model):
    """The expected delegation: whether there is one, and to which subagent."""

    should_delegate: Annotated[bool, Opposite("should_delegate: false")] = True
    expected_subagent: Text | None = None


class ContextBundleConfig(Model):
    """The expected context bundle: whether the agent writes one, and where."""

    should_create_bundle: Annotated[bool, Opposite("should_create_bundle: false")] = True
    bundle_location: Text = ".tmp/{context/*/bundle.md,sessions/*/context.md}"


class ApprovalGateConfig(Model):
    """The expected request for approval. It must mention one of `approval_keywords`, if there are any."""

    should_request_approval: Annotated[bool, Opposite("should_request_approval: false")] = True
    approval_keywords: Texts = []


class ContextLoading(Model):
    """A check that the agent read context files."""

    type: Literal["context_loading"]
    config: ContextLoadingConfig = Field(default_factory=ContextLoadingConfig)


class ResponseQuality(Model):
    """A check on the text and length of the agent's replies."""

    type: Literal["response_quality"]
    config: ResponseQualityConfig


class Delegation(Model):
    """A check that the agent did, or did not, delegate to a subagent."""

    type: Annotated[Literal["delegation"], _NO_DELEGATION]
    config: DelegationConfig = Field(default_factory=DelegationConfig)


class ContextBundle(Model):
    """A check that the agent did, or did not, write a context bundle."""

    type: Literal["context_bundle"]
    config: ContextBundleConfig = Field(default_factory=ContextBundleConfig)


class ApprovalGate(Model):
    """A check that the agent asked for approval, and waited, before it first acted."""

    type: Literal["approval_gate"]
    config: ApprovalGateConfig = Field(default_factory=ApprovalGateConfig)


Evaluator = Annotated[
    ContextLoading | ResponseQuality | Delegation | ContextBundle | ApprovalGate, Field(discriminator="type")
]
