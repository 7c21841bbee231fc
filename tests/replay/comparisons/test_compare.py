"""`trace compare`."""

import pytest

from tests.support.cli import parsed
from tests.support.examples import bash, forbids, read, says, user, write, written
from tests.support.projects import prepared_once, use_own_rules_only


def run(trace, name, day, cases, agent="coder", model="p/big", **facts):
    """Each in a folder of its own, as recordings are."""
    root = f"/tmp/{name}"
    traces = []
    for case, repeats in cases.items():
        trace.write(f"evals/{case}.yaml", "prompt: Go")
        for number, lines in enumerate(repeats):
            steps = [read(f"{root}/a.ts"), *(bash(line.format(root)) for line in lines), says("Done.") | {"cost": day}]
            about = {"agent": agent, "model": model, "root": root, "started_at": f"2026-01-0{day}T0{number}:00"}
            trace_id = f"{name}-{agent}-{case}-{number}"
            traces += parsed(written(trace_id, *steps, **about), case=f"evals/{case}.yaml", run_id=name, **facts)
    trace.store_parsed(traces)


@pytest.fixture(autouse=True)
def project(trace):
    use_own_rules_only(trace)
    trace.write("evals/rules/careful.sql", forbids("rm "))


def changes(trace, *arguments):
    cases = trace.json("compare", *arguments)["cases"]
    return [(case["case_path"] or case["prompt"], case["agent"], case["change"]) for case in cases]


def test_two_runs_side_by_side(trace):
    run(trace, "first", 1, {"same": [["ls {}/src"]], "worse": [["ls"], ["ls"]], "better": [["rm a"]], "old": [[]]})
    run(trace, "second", 2, {"same": [["ls {}/src"]], "worse": [["rm a"], ["ls"]], "better": [[]]})
    assert trace("compare", "first", "second") == (
        1,
        """A: run first, 4 traces
B: run second, 4 traces

case                    passed A             B  cost A       B  seconds A  B  calls
evals/worse.yaml   2/2 (34-100%)   1/2 (9-91%)  1.0000  2.0000                differ at 2
evals/better.yaml            0/1           1/1  1.0000  2.0000                differ at 2
evals/same.yaml              1/1           1/1  1.0000  2.0000                same
all                 66% (23-94%)  83% (34-98%)  3.0000  6.0000
In brackets is a pass rate's 95% interval.

WORSE  evals/worse.yaml
      passed 2/2 → 1/2, which could be chance; B: careful
      call 2 in A: bash ls (first-coder-worse-1 #1)
      call 2 in B: bash rm a (second-coder-worse-0 #1)
BETTER  evals/better.yaml
      passed 0/1 → 1/1, which could be chance; A: careful
      call 2 in A: bash rm a (first-coder-better-0 #1)
      call 2 in B: none (second-coder-better-0)

3 cases: 1 worse in B, 1 better; 1 only in A; overall, the difference could be chance
""",
        "",
    )
    assert trace("compare", "first", "second", "--latest").status == 0
    done = trace("compare", "first", "second", "--fail-on", "never", "--all")
    assert (done.status, "\nONLY IN A  evals/old.yaml\n" in done.out) == (0, True)


def test_repeated_cases_fail_a_comparison_by_more_than_chance_alone_or_together(trace):
    good, bad, names = [], ["rm a"], "abcdef"
    run(trace, "first", 1, {"x": [good] * 5, "y": [good] * 5} | {name: [good] for name in names})
    run(trace, "second", 2, {"x": [bad] * 5, "y": [good] * 4 + [bad]} | {name: [bad] for name in names})
    sides = ("compare", "first", "second", "--fail-on", "significant")
    found = trace.json(*sides, "--case", "[xy].yaml")
    assert [(case["p_value"], case["could_be_chance"], case["ok"]) for case in found["cases"]] == [
        (0.007937, False, False),
        (1, True, True),
    ]
    assert found["cases"][0]["a"]["interval"] == [0.5655, 1]
    assert trace(*sides, "--case", "y.yaml").status == 0
    done = trace(*sides, "--case", "[a-f].yaml", "--format", "github")
    assert (done.status, done.out.count("::error"), "is unlikely to be chance" in done.out) == (1, 1, True)


def test_a_side_is_a_commit_a_model_an_agent_or_a_variant_and_like_meets_like(trace):
    old, new = trace.commit(), trace.commit()
    run(trace, "one", 1, {"a": [[]]}, git_commit=old, recorded=True)
    run(trace, "one", 1, {"a": [["rm a"]]}, agent="helper", git_commit=old, recorded=True)
    run(trace, "two", 2, {"a": [["rm a"]]}, model="p/small", git_commit=new, prompt_variant="terse", recorded=True)
    by_agent = [("evals/a.yaml", "coder", "worse"), ("evals/a.yaml", "helper", "only_a")]
    for sides in (("HEAD~1", new[:7]), ("big", "p/small"), ("default", "variant:terse")):
        assert changes(trace, *sides) == by_agent
    assert changes(trace, "helper", "Coder", "--run", "one") == [("evals/a.yaml", None, "better")]


def test_traces_with_no_case_are_paired_by_their_first_prompt(trace):
    for model, step in (("big", write("a.ts")), ("small", bash("rm a"))):
        trace.store_written(*(written(f"{model}-{ask}", user(ask), step, model=model) for ask in ("Tidy", model)))
    assert changes(trace, "big", "small") == [
        ("Tidy", None, "worse"),
        ("big", None, "only_a"),
        ("small", None, "only_b"),
    ]
    assert changes(trace, "big-big", "small-small") == [(None, None, "worse")]


@prepared_once
def add_two_runs(trace):
    run(trace, "run-1", 1, {"a": [[]]})
    run(trace, "run-2", 2, {"b": [[]]})


@pytest.mark.parametrize(
    ("sides", "said"),
    [
        (["run-1", "run-3"], "'run-3' is no run or agent"),
        (["run-1", "run:run"], "Write one of: run:run-1, run:run-2"),
        (["run-1", "coder"], "on both sides"),
        (["run-1", "run-2"], "no case or first prompt in common. Left out 1 of the traces"),
    ],
)
def test_what_cannot_be_compared_is_an_error(trace, sides, said):
    add_two_runs(trace)
    trace.write("evals/a.yaml", "prompt: Changed")
    done = trace("compare", *sides)
    assert (done.status, done.out) == (2, "")
    assert said in done.err
