"""The files in an agent's `config` folder: the defaults for its cases, and its suites."""

from typing import Annotated

from pydantic import Field, JsonValue

from tracestore.cases.checks import Count, Milliseconds, Text, Texts
from tracestore.config.drivers import DriverName
from tracestore.userfiles.validation import CamelCaseModel, Model, OneOrMore, Unchecked

_NO_SCORES = Unchecked("a case passes or fails, and has no score")


class AgentConfig(Model):
    """An agent's `config.yaml`: the defaults for the cases in its folder."""

    driver: DriverName | None = None
    agent: Text | None = None
    model: Text | None = None
    timeout: Milliseconds | None = None
    evaluators: Texts = []
    suites: Texts = []
    test_directory: Text | None = None
    name: str | None = None
    description: str | None = None
    version: str | None = None
    pass_threshold: Annotated[JsonValue, _NO_SCORES] = None
    scoring: Annotated[JsonValue, _NO_SCORES] = None
    rules: Annotated[JsonValue, Unchecked("profiles in evals/trace.yaml choose the rules")] = None
    defaults: Annotated[JsonValue, Unchecked("write `model` and `timeout` at the top level")] = None
    test_paths: Annotated[JsonValue, Unchecked("cases are found by their folder")] = Field(
        default=None, alias="testPaths"
    )

    @property
    def named_rules(self) -> list[str]:
        return [name.replace("_", "-") for name in self.evaluators]


class SuiteEntry(CamelCaseModel):
    """One case of a suite. Text alone is its `path`."""

    shorthand = "path"
    path: Text
    required: bool = True
    id: str | None = None
    name: str | None = None
    description: str | None = None
    category: str | None = None
    priority: str | None = None
    estimated_time: str | None = None


class Suite(CamelCaseModel):
    """A suite file: a named list of cases."""

    tests: Annotated[OneOrMore[SuiteEntry], Field(min_length=1)]
    agent: Text | None = None
    total_tests: Count | None = None
    editor_schema: str | None = Field(None, alias="$schema")
    name: str | None = None
    description: str | None = None
    version: str | None = None
    estimated_runtime: str | None = None
    coverage: JsonValue = None
    rationale: JsonValue = None
    usage: JsonValue = None
    comparison: JsonValue = None
