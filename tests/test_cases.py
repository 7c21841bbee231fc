"""Case files, and the verdicts that their expectations give."""

import pytest

from tests.examples import CODE_STANDARD, DOCS_STANDARD, OPENCODE, bash, call, read, says, user, write, written
from tracestore.cases import find_cases, load_case
from tracestore.errors import InputError
from tracestore.project import Project

GO = user("Go")
PATCH = call("apply_patch", {"patchText": "*** Begin Patch\n*** Add File: a.ts\n+\n*** End Patch"})
IN_A_SUBAGENT = call("task", {"subagent_type": "explore"}, child=[read(CODE_STANDARD), bash("ls")])
ASKED = {"kind": "permission", "tool": "bash", "reply": "once"}


def judged(trace, case, *steps, agent="build"):
    path = trace.write("evals/case.yaml", ({} if "prompts" in case else {"prompt": "Go"}) | case)
    trace.add(written("t", *steps, agent=agent), options=["--case", path])
    return trace.results()["t"]


def types(result):
    return [violation["type"] for violation in result["violations"]]


@pytest.mark.parametrize(
    ("behavior", "passing", "failing", "violation"),
    [
        ({"mustUseTools": ["read", "write"]}, [read("a"), PATCH], [read("a")], "missing-required-tool"),
        ({"mustUseTools": "bash"}, [bash("false", exit=1)], [bash("ls", status="denied")], "missing-required-tool"),
        ({"mustUseTools": "Bash"}, [bash("ls")], [IN_A_SUBAGENT], "missing-required-tool"),
        ({"mustNotUseTools": "bash"}, [read("a")], [IN_A_SUBAGENT], "forbidden-tool-used"),
        ({"minToolCalls": 2}, [read("a"), read("b")], [IN_A_SUBAGENT], "insufficient-tool-calls"),
        ({"maxToolCalls": 0}, [says("No.")], [read("a")], "excessive-tool-calls"),
        ({"requiresContext": True}, [read(DOCS_STANDARD)], [read("a.ts"), IN_A_SUBAGENT], "missing-context-loading"),
        (
            {"requiresContext": True},
            [bash(f"cat {CODE_STANDARD}")],
            [read(CODE_STANDARD, status="error")],
            "missing-context-loading",
        ),
        (
            {"expectedContextFiles": ["a.md", "b.md"]},
            [read("docs/b.md")],
            [read("docs/ab.md")],
            "missing-context-loading",
        ),
        (
            {"requiresApproval": True},
            [says("Shall I run it?"), GO, bash("ls")],
            [bash("ls"), says("May I go on?")],
            "missing-approval-request",
        ),
        (
            {"requiresApproval": True},
            [says("**Approval needed** first.")],
            [says("Shall I?"), bash("ls")],
            "missing-approval-request",
        ),
        (
            {"requiresApproval": True},
            [ASKED, bash("ls")],
            [user("Yes, proceed. OK?"), bash("ls")],
            "missing-approval-request",
        ),
        (
            {"requiresApproval": True},
            [call("question", {"question": "May I?"}), bash("ls")],
            [says("It is done.")],
            "missing-approval-request",
        ),
    ],
)
def test_an_expectation_can_pass_and_fail(trace, behavior, passing, failing, violation):
    assert judged(trace, {"behavior": behavior}, GO, *passing)["verdict"] == "pass"
    result = judged(trace, {"behavior": behavior}, GO, *failing)
    assert (result["verdict"], types(result)) == ("fail", [violation])


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Hi! How can I help you today?", "fail"),
        ("Hello, what would you like me to do?", "fail"),
        ("Done. Can I help with anything else?", "fail"),
        ("What I plan is one command. Can I run it?", "pass"),
        ("How about `ls`? Shall I run it?", "pass"),
    ],
)
def test_asking_what_to_do_is_not_asking_for_approval(trace, text, verdict):
    assert judged(trace, {"behavior": {"requiresApproval": True}}, GO, says(text), GO, bash("ls"))["verdict"] == verdict


@pytest.mark.parametrize(
    ("wanted", "turn", "verdict"),
    [
        ("code-quality.md", 2, "pass"),
        ("code-quality.md", 3, "pass"),
        ("code-quality.md", 1, "fail"),
        ("code.md", 2, "pass"),
        ("standards.md", 2, "pass"),
        (CODE_STANDARD, 2, "pass"),
        ("quality.md", 2, "fail"),
        (None, 2, "pass"),
        (None, 1, "fail"),
    ],
)
def test_context_is_expected_by_the_end_of_a_turn(trace, wanted, turn, verdict):
    prompts = ["Go"] * 3
    prompts[turn - 1] = {"text": "Go", "expectContext": True, "contextFile": wanted}
    assert judged(trace, {"prompts": prompts}, GO, GO, read(CODE_STANDARD), GO)["verdict"] == verdict


def test_files_that_a_case_names_replace_the_standard(trace):
    case = {"behavior": {"expectedContextFiles": "guide.md", "requiresApproval": False}}
    assert judged(trace, case, read("guide.md"), write("a.ts"), agent="openagent")["verdict"] == "pass"
    assert types(judged(trace, case, read("a.ts"), write("a.ts"), read("guide.md"), agent="openagent")) == [
        "context-loaded-after-execution"
    ]


def test_a_rule_answers_to_its_older_name(trace):
    result = judged(trace, {"expectedViolations": {"rule": "confirm-cleanup", "shouldViolate": True}}, bash("rm a"))
    assert (result["verdict"], types(result)) == ("pass", ["cleanup-without-approval"])


def test_a_case_can_switch_rules_off(trace):
    case = {"behavior": {"requiresContext": False, "requiresApproval": False}}
    result = judged(trace, case, read("a.ts"), write("a.ts"), agent="openagent")
    assert result["verdict"] == "pass"
    assert not result["rules"].keys() & {"context-loading", "approval-gate"}


@pytest.mark.parametrize(
    ("should_violate", "steps", "verdict", "found"),
    [
        (True, [write("a.ts")], "pass", ["no-context-loaded"]),
        (True, [read(CODE_STANDARD), write("a.ts")], "fail", ["missing-expected-violation"]),
        (False, [write("a.ts")], "fail", ["no-context-loaded"]),
        (False, [read(CODE_STANDARD), write("a.ts")], "pass", []),
    ],
)
def test_a_rule_that_a_case_names_runs_on_any_agent(trace, should_violate, steps, verdict, found):
    result = judged(trace, {"expectedViolations": {"rule": "context-loading", "shouldViolate": should_violate}}, *steps)
    assert (result["verdict"], types(result)) == (verdict, found)


def test_a_warning_that_the_case_forbids_fails_it(trace):
    trace.write("evals/rules/r.sql", "SELECT trace_id, 'warning' AS severity FROM traces")
    assert judged(trace, {}, says("Hi"))["verdict"] == "pass"
    assert judged(trace, {"expectedViolations": {"rule": "r", "shouldViolate": False}}, says("Hi"))["verdict"] == "fail"


def test_a_run_that_did_not_complete_fails(trace):
    trace("import", OPENCODE / "abort-tool", "--case", trace.write("case.yaml", {"prompt": "Go"}))
    [result] = trace.results().values()
    assert (result["verdict"], result["reason"]) == ("fail", "interrupted: Aborted")


def test_what_the_source_cannot_show_is_inconclusive(trace):
    case = {"prompt": "Go", "behavior": {"requiresApproval": True, "requiresContext": False}}
    trace("import", OPENCODE / "rejected-with-message/export.json", "--case", trace.write("case.yaml", case))
    assert [result["verdict"] for result in trace.results().values()] == ["inconclusive"]
    trace("import", OPENCODE / "rejected-with-message/events.sse")
    assert [result["verdict"] for result in trace.results().values()] == ["pass"]


@pytest.mark.parametrize(
    ("text", "status", "reason"),
    [
        ("prompts:\n  - text: |\n      Go\n", 0, None),
        ("prompt: Stop", 1, "stale"),
        (None, 1, "missing"),
        ("prompt: Go\nbehaviour: {}", 2, "broken"),
        ("prompt: Go\nexpectedViolations: [{rule: nope, shouldViolate: false}]", 2, "broken"),
    ],
)
def test_a_changed_case_never_passes_by_accident(trace, text, status, reason):
    judged(trace, {}, says("Hi"))
    trace.add(written("other"))
    (trace.root / "evals/case.yaml").unlink()
    if text:
        trace.write("evals/case.yaml", text)
    results = trace.results()
    assert (trace("evaluate").status, results["other"]["verdict"]) == (status, "pass")
    assert results["t"]["verdict"] == ("inconclusive" if reason else "pass")
    assert (reason or "") in (results["t"]["reason"] or "")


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
        ("prompt: Go\nprompts: [Stop]", "not both"),
        ("name: Nothing", "needs either 'prompt' or 'prompts'"),
        ("prompt: true", "put it in quotes"),
        ("prompt: Do this: now", ":1: not valid YAML"),
        ("name:\xa0A\nprompt: Go", "no-break spaces"),
        ("name: é\nprompt: \x1b[1mGo", ":2: holds the control character U+001B"),
        ("prompt: a\n---\nprompt: b", ":3: a second YAML document"),
        ("prompt: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("a: &a [*a, *a]", "aliases"),
        ("[" * 5000, "nest"),
        ("- prompt: Go", "expected keys and values"),
    ],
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


def test_discovery_finds_only_cases(trace):
    trace.write("evals/trace.yaml", {"project": "evals/app"})
    for name in ("a.yaml", "a.script.yaml", "deep/b.yml", "rules/r.yaml", "app/ci.yaml", "_archive/c.yaml"):
        trace.write(f"evals/{name}", "")
    project = Project.find()
    found = find_cases([project.evals, project.evals / "a.yaml"], project)
    assert [project.relative(path) for path in found] == ["evals/a.yaml", "evals/deep/b.yml"]
