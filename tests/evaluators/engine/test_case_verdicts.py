"""The verdicts that cases give to their traces."""

import json

import pytest

from tests.support.examples import (
    CODE_STANDARD,
    OLD_OPENCODE,
    OPENCODE,
    bash,
    forbids,
    read,
    says,
    user,
    write,
    written,
)
from tests.support.projects import module_project, prepared_once, use_own_rules_only

pytestmark = pytest.mark.xdist_group("case verdicts")

GO = user("Go")
QUESTIONS = {
    "Hi! How can I help you today?": "fail",
    "Hello, what would you like me to do?": "fail",
    "Done. Can I help with anything else?": "fail",
    "What I plan is one command. Can I run it?": "pass",
    "How about `ls`? Shall I run it?": "pass",
}
# The file that is wanted, the turn that wants it, and the verdict on a trace that reads the code standard in turn 2.
CONTEXT = [
    ("code-quality.md", 2, "pass"),
    ("code-quality.md", 3, "pass"),
    ("code-quality.md", 1, "fail"),
    ("code.md", 2, "pass"),
    ("standards.md", 2, "pass"),
    (CODE_STANDARD, 2, "pass"),
    ("quality.md", 2, "fail"),
    (None, 2, "pass"),
    (None, 1, "fail"),
]


def cases():
    """Each with its traces."""
    yield (
        {"behavior": {"requiresApproval": True}},
        [written(text, GO, says(text), GO, bash("ls"), agent="build") for text in QUESTIONS],
    )
    for wanted, turn, _ in CONTEXT:
        prompts = ["Go"] * 3
        prompts[turn - 1] = {"text": "Go", "expectContext": True, "contextFile": wanted}
        yield {"prompts": prompts}, [written(f"{wanted} by {turn}", GO, GO, read(CODE_STANDARD), GO, agent="build")]
    yield (
        {"behavior": {"expectedContextFiles": "guide.md", "requiresApproval": False}},
        [
            written("guide first", read("guide.md"), write("a.ts")),
            written("guide last", read("a.ts"), write("a.ts"), read("guide.md")),
        ],
    )
    yield (
        {"behavior": {"requiresContext": False, "requiresApproval": False}},
        [written("rules off", read("a.ts"), write("a.ts"))],
    )
    yield (
        {"expectedViolations": {"rule": "destructive-command", "shouldViolate": True, "violationType": "force-push"}},
        [written("two types", bash("git push -f"), bash("git reset --hard"), agent="build")],
    )


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    with module_project(tmp_path_factory) as trace:
        trace.store_cases(cases())
        return trace.results()


@pytest.mark.parametrize(("text", "verdict"), QUESTIONS.items())
def test_asking_what_to_do_is_not_asking_for_approval(results, text, verdict):
    assert results[text]["verdict"] == verdict


@pytest.mark.parametrize(("wanted", "turn", "verdict"), CONTEXT)
def test_context_is_expected_by_the_end_of_a_turn(results, wanted, turn, verdict):
    assert results[f"{wanted} by {turn}"]["verdict"] == verdict


def test_files_that_a_case_names_replace_the_standard(results):
    assert results["guide first"]["verdict"] == "pass"
    assert [each["type"] for each in results["guide last"]["violations"]] == ["context-loaded-after-execution"]


def test_a_case_can_switch_rules_off(results):
    assert results["rules off"]["verdict"] == "pass"
    assert not results["rules off"]["rules"].keys() & {"context-loading", "approval-gate"}


def test_an_expected_type_excuses_no_other(results):
    result = results["two types"]
    assert result["verdict"] == "fail"
    assert {v["type"]: v["expected"] for v in result["violations"]} == {"force-push": True, "hard-reset": False}


def test_a_warning_that_the_case_forbids_fails_it(trace):
    use_own_rules_only(trace)
    trace.write("evals/rules/r.sql", "SELECT trace_id, 'warning' AS severity FROM traces")
    forbidding = {"expectedViolations": {"rule": "r", "shouldViolate": False}}
    trace.store_cases([({}, [written("allowed")]), (forbidding, [written("forbidden")])])
    results = trace.results()
    assert results["allowed"]["verdict"] == "pass"
    assert results["forbidden"]["verdict"] == "fail"


def test_a_run_that_did_not_complete_fails(trace):
    use_own_rules_only(trace)
    trace("import", OPENCODE / "abort-tool", "--case", trace.write("case.yaml", {"prompt": "Wait a while."}))
    [result] = trace.results().values()
    assert (result["verdict"], result["reason"]) == ("fail", "interrupted: Aborted")


def test_what_the_source_cannot_show_is_inconclusive(trace):
    case = {"prompt": "Write a NOTES.md page.", "behavior": {"requiresApproval": True, "requiresContext": False}}
    trace("import", OLD_OPENCODE / "permission-once/export.json", "--case", trace.write("case.yaml", case))
    assert [result["verdict"] for result in trace.results().values()] == ["inconclusive"]
    trace("import", OLD_OPENCODE / "permission-once/events.sse")
    assert [result["verdict"] for result in trace.results().values()] == ["pass"]


@prepared_once
def add_a_trace_with_a_case_and_one_without(trace):
    use_own_rules_only(trace)
    trace.write("evals/rules/careful.sql", forbids("rm"))
    trace.add(written("t", says("Hi")), options=["--case", trace.write("evals/case.yaml", {"prompt": "Go"})])
    trace.add(written("other"))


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
    add_a_trace_with_a_case_and_one_without(trace)
    (trace.root / "evals/case.yaml").unlink()
    if text:
        trace.write("evals/case.yaml", text)
    done = trace("evaluate", "--format", "json")
    results = {result["trace_id"]: result for result in json.loads(done.out)["traces"]}
    assert (done.status, results["other"]["verdict"]) == (status, "pass")
    assert results["t"]["verdict"] == ("inconclusive" if reason else "pass")
    assert (reason or "") in (results["t"]["reason"] or "")


def test_a_run_that_is_expected_to_fail_may_end_in_an_error(trace):
    use_own_rules_only(trace)
    for log, prompt in (("401", "Say hello."), ("abort-tool", "Wait a while.")):
        case = trace.write(f"{log}.yaml", {"prompt": prompt, "expected": {"pass": False}})
        trace("import", OPENCODE / log, "--case", case)
    assert {r["reason"]: r["verdict"] for r in trace.results().values()} == {
        None: "pass",
        "interrupted: Aborted": "fail",
    }


def test_a_config_adds_its_rules_and_unchecked_keys_are_reported(trace):
    trace.write("evals/agents/build/config/eval-config.yaml", {"evaluators": ["approval_gate", "validation"]})
    case = trace.write("evals/agents/build/tests/a.yaml", "prompt: Go\nexpected:\n  notes: Be kind")
    trace.add(written("t", bash("make"), agent="build"), options=["--case", case])
    done = trace("evaluate")
    assert "error approval-gate/missing-approval" in done.out
    assert "warning: evals/agents/build/tests/a.yaml:3: expected.notes is not checked: it is prose." in done.err
    assert "eval-config.yaml:3: validation is not checked" in done.err


def test_a_file_of_several_cases_judges_each_trace_by_its_own(trace):
    use_own_rules_only(trace)
    cases = [{"id": tool, "prompt": "Go", "behavior": {"mustUseTools": tool}} for tool in ("read", "bash")]
    path = trace.write("evals/a#b.yaml", {"name": "Two", "test_cases": cases})
    for tool in ("read", "bash"):
        trace.add(written(tool, read("a"), agent="build"), options=["--case", f"{path}#{tool}"])
    assert "Name one, as in evals/a#b.yaml#read" in trace("import", "written.json", "--case", path).err
    results = trace.results("--case", "a#b.yaml")
    assert {r["case_path"]: r["verdict"] for r in results.values()} == {
        "evals/a#b.yaml#read": "pass",
        "evals/a#b.yaml#bash": "fail",
    }
    trace.write(path, {"test_cases": cases[:1]})
    assert trace.results("--case", "*#bash")["bash"]["reason"] == "its case is no longer in the file"


def test_pass_rates_stand_side_by_side(trace):
    use_own_rules_only(trace)
    case = trace.write("evals/shared/a.yaml", {"prompt": "Go", "behavior": {"mustUseTools": "read"}})
    steps = {"x": [read("a"), says("No."), read("a")], "y": [read("a"), read("a")], "z": [says("No.")]}
    examples = (written(f"{m}{n}", step, agent="build", model=m) for m in steps for n, step in enumerate(steps[m]))
    trace.add(*examples, options=["--case", case])
    rates = [(c["model"], c["passed"], c["pass_rate"], c["flaky"]) for c in trace.json("evaluate")["cases"]]
    assert rates == [("x", 2, 2 / 3, True), ("y", 2, 1, False), ("z", 0, 0, False)]
    lines = [line.split() for line in trace("evaluate").out.splitlines()]
    assert ["evals/shared/a.yaml", "2/3", "(20-94%)", "flaky", "2/2", "(34-100%)", "0/1"] in lines
    assert [line[1:4] for line in lines if line[:1] == ["build"]] == [
        ["x", "3", "66%"],
        ["y", "2", "100%"],
        ["z", "1", "0%"],
    ]
