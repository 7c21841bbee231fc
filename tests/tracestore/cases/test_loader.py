"""Case files as people write them, and the errors that name their mistakes."""

import pytest

from tracestore.cases.loader import CaseLoader
from tracestore.config.project import Project
from tracestore.errors import InputError


def load_case(path):
    return CaseLoader(Project.find()).case(path).case


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "prompt: Go\nbehavior:\n  mustUseTool: [read]",
            ":3: unknown key 'behavior.mustUseTool'. Did you mean 'mustUseTools'?",
        ),
        (
            "prompts:\n  - text: a\n  - text: b\n    delayMS: 1",
            ":4: unknown key 'prompts[1].delayMS'. Did you mean 'delayMs'?",
        ),
        ("prompt: Go\ntimeout: soon", ":2: timeout: expected a valid integer"),
        ("prompt: Go\nprompt: Stop", ":2: 'prompt' is given twice"),
        ("name: Nothing", "needs either 'prompt' or 'prompts'"),
        ("prompt: true", "put it in quotes"),
        ("prompt: Do this: now", ":1: not valid YAML"),
        ("name:\xa0A\nprompt: Go", "no-break spaces"),
        ("name: é\nprompt: \x1b[1mGo", ":2: holds the control character U+001B"),
        ("prompt: a\n---\nprompt: b", ":3: a second YAML document"),
        ("prompt: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("a: &a [*a, *a]", "aliases"),
        ("[" * 5000, "nest"),
        ("prompt: &a " + "x" * 100_000 + "\ntags: [" + "*a, " * 200 + "]", "aliases repeat"),
        ("prompt: " + "x" * 1_100_000, "larger than 1 MB"),
        ("prompt: Go\n1: a", ":2: unknown key"),
        (
            "prompt: Go\nassertions:\n  - type: tool_caled",
            ":3: assertions[0]: unknown type 'tool_caled'. Did you mean 'tool_called'?",
        ),
        ("prompt: Go\nassertions:\n  - tool: read", ":3: 'assertions[0].type' is missing"),
        (
            "test_cases:\n- prompt: Go\n  evaluators:\n  - type: delegation\n    config:\n      should_delegat: true",
            ":6: unknown key 'test_cases[0].evaluators[0].config.should_delegat'. Did you mean 'should_delegate'?",
        ),
        ("test_cases: [{id: a, prompt: A}, {id: a, prompt: B}]", "2 of the test_cases have the id 'a'"),
        ("prompt: Go\nbehavior: {expectedResponse: {contains: ['']}}", "contains[0]: is empty"),
        ("prompt: Go\nbehavior: {mustUseAnyOf: [[]]}", "mustUseAnyOf[0]: is empty"),
        ("prompt: Go\nbehavior: {contentExpectations: {filePath: a, mustMatch: 'a(?=b)'}}", "no lookarounds"),
        ("prompt: Go\npostConditions: [{}]", "needs 'fileExists' or 'fileContains'"),
        ("prompt: Go\napprovalStrategy: {config: {maxApprovals: 1}}", "needs 'type: smart'"),
        ("prompt: Go\napprovalStrategy: {type: smart, config: {denyPatterns: '('}}", "not a regular expression"),
        ("prompt: Go\nid: !!bool x", "does not fit its `!!` tag"),
        ("prompt: Go\ntimeout: true", "timeout: expected a number"),
        ("prompt: Go\napprovalStrategy: {type: smart, config: {denyPatterns: 'a{99999999999999}'}}", "not a regular"),
        ("- prompt: Go", "expected keys and values"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_case_names_its_line_and_cause(trace, text, message):
    with pytest.raises(InputError) as caught:
        load_case(trace.write("case.yaml", text))
    assert message in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_case_as_windows_saves_it(trace, encoding):
    path = trace.root / "case.yml"
    path.write_bytes("prompts:\r\n  - Café?\r\n  - yes\r\nbehavior:\r\n  requiresApproval: yes\r\n".encode(encoding))
    case = load_case(path)
    assert ([turn.text for turn in case.turns], case.behavior.requires_approval) == (["Café?", "yes"], True)
