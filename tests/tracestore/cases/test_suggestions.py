"""What is suggested for an unknown key or type in a case."""

import pytest

from tracestore.cases.case import Case
from tracestore.userfiles.yamlfile import ModelError, parse


@pytest.mark.parametrize(
    ("keys", "remedy"),
    [
        ("assertions: {type: tool_not_called}", "write `behavior: {mustNotUseTools"),
        ("assertions: {type: output_excludes}", "write `behavior: {mustNotContain"),
        ("assertions: {type: context_not_loaded}", "Choose from"),
        ("assertions: {type: tool_usage, tools: a, max_count: 1}", "maxToolCalls"),
        ("behavior: {mustNotUseAnyOf: a}", "write `behavior: {mustNotUseTools"),
        ("behavior: {forbiddenSkills: a}", "mustNotUseSkills"),
        ("behavior: {shouldNotDelegate: true}", "shouldDelegate: false"),
        ("behavior: {mustNtUseTools: a}", "Did you mean 'mustNotUseTools'"),
        ("behavior: {maximumToolCalls: 1}", "Did you mean 'maxToolCalls'"),
        ("postConditions: {fileNotExists: a}", "test ! -e"),
        ("approvalStrategy: {type: smart, config: {disallowedTools: a}}", "deniedTools"),
        ("evaluators: {type: response_quality, config: {max_length: 1}}", "Choose from"),
        ("expected: {note: a}", "Did you mean 'notes'"),
    ],
)
def test_no_suggestion_turns_a_check_round(keys, remedy):
    with pytest.raises(ModelError) as refusal:
        parse(Case, f"prompt: Go\n{keys}", "a.yaml")
    assert remedy in refusal.value.cause
