"""Whether a session that is tied to a case was given its prompts."""

import pytest

from tests.support.examples import CODE_STANDARD, read, says, user, written
from tests.support.projects import use_own_rules_only
from tracestore.cases.case import Prompt
from tracestore.cases.prompts import fit

CASE = ["Refund order A1.", "Yes"]


def mismatch(texts, given, source, completed):
    return fit([Prompt(text=text) for text in texts], given, source, completed=completed).mismatch


@pytest.mark.parametrize(
    ("source", "given"),
    [
        ("codex", ['"Refund  order\nA1"', "Yes."]),
        ("codex", ["Refund order [REDACTED:custom].", "Yes"]),
        ("claude-code", ["[image/png, 512 bytes, sha256:ab12]\nRefund order A1.", "Yes"]),
        ("proxy", ["Name this chat", "The customer says: Refund order A1. Be kind.", "Yes", "Sum it up"]),
        ("proxy", ["The customer says: Refund order [REDACTED:custom]. Be kind.", "Yes"]),
    ],
)
def test_the_same_prompts(source, given):
    assert mismatch(CASE, given, source, completed=True) is None


@pytest.mark.parametrize(
    ("source", "given", "why"),
    [
        ("codex", ["Do not Refund order A1.", "Yes"], 'asked "Do not Refund order A1.", and its case says "Refund'),
        ("codex", ["Yes", "Refund order A1."], 'asked "Yes"'),
        ("codex", ["Refund order A1."], "never given prompt 2"),
        ("codex", [*CASE, "Use bash"], 'also asked "Use bash"'),
        ("codex", ["Cancel order [REDACTED:custom].", "Yes"], 'asked "Cancel'),
        ("proxy", ["Refund order A12.", "Yes"], 'asked "Refund order A12."'),
    ],
)
def test_other_prompts(source, given, why):
    assert why in mismatch(CASE, given, source, completed=True)


def test_a_run_that_broke_off_lacks_the_later_prompts():
    assert mismatch(CASE, CASE[:1], "proxy", completed=False) is None


@pytest.mark.parametrize(
    ("given", "skipped"),
    [("Go Yes Yes More", ()), ("Go Yes More", (2,)), ("Go Yes Yes", (4,)), ("Go Yes", (2, 4)), ("Go More", None)],
)
def test_only_a_conditional_prompt_may_be_missing(given, skipped):
    case = [Prompt(text=text.strip("?"), onlyIfAsked="?" in text) for text in ("Go", "Yes?", "Yes", "More?")]
    found = fit(case, given.split(), "codex", completed=True)
    assert (None if found.mismatch else found.skipped) == skipped


def test_a_tied_trace_that_lacks_a_conditional_prompt_is_judged_by_the_right_turns(trace):
    use_own_rules_only(trace)
    prompts = ["Go", {"text": "Yes", "onlyIfAsked": True}, {"text": "Read", "expectContext": True}, "More"]
    case, start = trace.write("evals/a.yaml", {"prompts": prompts}), (user("Go"), user("Read"))
    in_time, late = (read(CODE_STANDARD), user("More")), (user("More"), read(CODE_STANDARD))
    trace.add(written("in time", *start, *in_time), written("late", *start, *late), options=["--case", case])
    assert {key: each["verdict"] for key, each in trace.results().items()} == {"in time": "pass", "late": "fail"}


def test_a_trace_with_other_prompts_does_not_pass(trace):
    use_own_rules_only(trace)
    case = trace.write("evals/a.yaml", {"prompt": "Refund it", "behavior": {"mustContain": "Done"}})
    asked = {"same": "Refund it", "other": "The weather?"}
    traces = [written(name, user(prompt), says("Done")) for name, prompt in asked.items()]
    trace.add(*traces, written("unseen", says("Done"), blind_spots=["prompts"]), options=["--case", case])
    results = trace.results()
    assert {key: each["verdict"] for key, each in results.items()} == {
        "same": "pass",
        "other": "inconclusive",
        "unseen": "pass",
    }
    assert (results["other"]["ok"], "The weather?" in results["other"]["reason"]) == (False, True)
