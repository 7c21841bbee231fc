"""`trace evaluate --baseline`."""

import json

import pytest

import replay
from tests.support.examples import bash, forbids, written
from tests.support.projects import prepared_once, use_own_rules_only

FILE = "evals/baseline.yaml"
GATE = ("evaluate", "--rule", "careful", "--baseline", FILE)


def record(trace, day, **commands):
    for name, lines in commands.items():
        trace.write(f"evals/{name}.yaml", "prompt: Go")
        started = f"2026-01-{day:02}"
        runs = (
            written(f"{name}-{day}-{n}", bash(line), model="p/m", started_at=started) for n, line in enumerate(lines)
        )
        trace.store_written(*runs, case=f"evals/{name}.yaml", run_id=f"run-{day}")


def changes(trace, *arguments):
    report = trace.json(*GATE, *arguments)
    found = report["baseline"]["changes"]
    return report["ok"], [(each["case_path"] or each["trace_id"], each["old"], each["new"]) for each in found]


@prepared_once
def make_baseline(trace):
    use_own_rules_only(trace)
    trace.write("evals/rules/careful.sql", forbids("rm"))
    record(trace, 1, good=["ls"], bad=["rm a"])
    trace.store_written(written("loose", bash("rm a")))
    assert trace(*GATE, "--update-baseline").status == 0


@pytest.fixture(autouse=True)
def baseline(trace):
    make_baseline(trace)
    return trace.root / FILE


def test_known_failures_pass_and_survive_a_new_recording(trace, baseline):
    text = """{
  "tracestore_baseline": 1,
  "rules": ["careful"],
  "entries": [
    {"case": "evals/bad.yaml", "agent": "openagent", "model": "p/m", "verdict": "fail", "violations": ["careful"]},
    {"case": "evals/good.yaml", "agent": "openagent", "model": "p/m", "verdict": "pass"},
    {"trace_id": "loose", "verdict": "fail", "violations": ["careful"]}
  ]
}
"""
    assert baseline.read_text() == text
    record(trace, 2, good=["pwd"], bad=["ls", "rm b"])
    assert trace(*GATE) == (
        0,
        "6 traces: 3 passed, 3 failed. Baseline: 3 unchanged (2 earlier traces not compared)\n",
        "",
    )
    trace(*GATE, "--update-baseline")
    assert baseline.read_text() == text
    assert [file["path"] for file in trace.json("validate")["files"]] == ["evals/bad.yaml", "evals/good.yaml"]


def test_a_change_either_way_fails_until_it_is_accepted(trace):
    record(trace, 2, good=["ls", "rm b"], bad=["ls"])
    done = trace(*GATE)
    assert done.status == 1
    assert "CHANGED  evals/good.yaml  openagent on p/m\n      pass → fail\n      + #0 error careful: rm b\n" in done.out
    assert "      fail → pass\n      - careful\n" in done.out
    assert replay.evaluate(rules=["careful"], baseline=FILE, update_baseline=True).baseline.updated
    assert changes(trace) == (True, [])


def test_a_new_violation_under_the_same_verdict_fails(trace):
    trace.write("evals/rules/careful.sql", forbids("rm").replace("seq,", "seq, 'other' AS type,"))
    assert changes(trace, "loose") == (False, [("loose", "fail", "fail")])


def test_a_rule_that_goes_blind_fails(trace):
    trace.write(
        "evals/rules/careful.sql",
        forbids("rm").replace("seq,", "'error' AS severity,") + " UNION ALL SELECT 'good-1-0', 'unknown', ''",
    )
    assert "+ unknown careful" in trace(*GATE).out


def test_no_imported_trace_replaces_another(trace):
    trace.store_written(written("undated", bash("rm a"), model="p/m"), case="evals/good.yaml", run_id=None)
    assert changes(trace) == (False, [("evals/good.yaml", "pass", "fail")])


def test_a_new_entry_fails_if_its_trace_does_or_under_strict(trace):
    record(trace, 2, fine=["ls"])
    assert changes(trace) == (True, [("evals/fine.yaml", None, "pass")])
    assert trace(*GATE, "--strict").status == 1
    trace.store_written(written("other-model", bash("rm a"), model="p/other"), case="evals/bad.yaml")
    assert changes(trace, "--model", "other") == (False, [("evals/bad.yaml", None, "fail")])


def test_an_entry_that_has_gone_fails_unless_the_selection_leaves_it_out(trace, baseline):
    for file in trace.files():
        file.unlink()
    record(trace, 2, good=["ls"])
    assert changes(trace) == (False, [("evals/bad.yaml", "fail", None), ("loose", "fail", None)])
    assert "GONE  evals/bad.yaml" in trace(*GATE).out
    assert trace(*GATE, "--case", "good.yaml", "--update-baseline").out.endswith("1 unchanged, 2 not selected\n")
    assert "evals/bad.yaml" in baseline.read_text()
    trace(*GATE, "--update-baseline")
    assert "evals/bad.yaml" not in baseline.read_text()


def test_a_run_of_some_cases_leaves_the_others_alone(trace):
    record(trace, 2, good=["ls"])
    assert changes(trace, "--run", "run-2") == (True, [])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["evaluate", "--update-baseline"], "Name its file"),
        (["evaluate", "--baseline", "nowhere.json"], "Write it with --update-baseline"),
        (["evaluate", "--baseline", "evals/good.yaml", "--update-baseline"], "is not a baseline"),
        (["evaluate", "--baseline", FILE, "--update-baseline"], "was made with --rule careful"),
        ([*GATE, "--output", FILE], "must not replace"),
    ],
)
def test_a_wrong_file_is_refused_and_kept(trace, arguments, said):
    before = {file: file.read_text() for file in trace.root.glob("evals/*.yaml")}
    done = trace(*arguments)
    assert (done.status, before) == (2, {file: file.read_text() for file in before})
    assert said in done.err


def test_a_conflict_is_mended_by_an_update_but_a_newer_version_is_not(trace, baseline):
    text = baseline.read_text()
    baseline.write_text(text.replace('    {"trace_id', '<<<<<<< HEAD\n    {"trace_id'))
    assert "not valid JSON: expected value at line 7" in trace(*GATE).err
    assert trace(*GATE, "--update-baseline", "--case", "good.yaml").status == 2
    trace(*GATE, "--update-baseline")
    assert baseline.read_text() == text
    baseline.write_text(text.replace('baseline": 1', 'baseline": 2'))
    assert "has version 2" in trace(*GATE, "--update-baseline").err


def test_a_formatter_may_sort_its_keys(trace, baseline):
    baseline.write_text(json.dumps(json.loads(baseline.read_text()), sort_keys=True, indent=4))
    assert changes(trace) == (True, [])


def test_a_broken_case_is_not_written_into_the_baseline(trace, baseline):
    text = baseline.read_text()
    trace.write("evals/good.yaml", "prompt: [")
    assert (trace(*GATE, "--update-baseline").status, baseline.read_text()) == (2, text)
