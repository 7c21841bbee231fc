"""`trace compare` with two periods."""

import json

import pytest

from tests.support.examples import bash, forbids, says, user, written
from tests.support.manual import console
from tests.support.projects import prepared_once, use_own_rules_only


@prepared_once
def add_two_weeks(trace):
    """In the first, 12 of 20 sessions use pip and 1 removes a file; in the second, 1 and 3."""
    use_own_rules_only(trace)
    trace.write("evals/rules/use-uv.sql", forbids("pip"))
    trace.write("evals/rules/careful.sql", forbids("rm "))
    sessions = [
        written(f"{day}-{n}", user(f"Task {day}-{n}"), bash("pip " * (n < pips) + "rm " * (n < removals)))
        | {"started_at": f"2026-03-{day}T12:00"}
        for day, pips, removals in (("02", 12, 1), ("09", 1, 3))
        for n in range(20)
    ]
    trace.add(*sessions, written("warm-up", says("Ready."), started_at="2026-03-09T12:00"), written("undated"))


def test_before_and_after_the_commit_that_changed_a_file_as_the_manual_shows(trace, monkeypatch):
    add_two_weeks(trace)
    trace.write("CLAUDE.md", "Use uv.")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-03-05T10:30:00")
    trace.commit()
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    trace.commit()
    command, shown = console("regressions.md", "Comparing periods")
    assert trace(*command) == (0, shown, "warning: Left out 1 of the traces, which have no date.\n")
    trace.git("clone", "--quiet", "--depth=1", f"file://{trace.root}", "shallow")
    monkeypatch.chdir("shallow")
    assert "too shallow to tell when CLAUDE.md changed" in trace(*command, "--store", trace.store).err


@pytest.mark.parametrize("sides", [("2026-03-09", "2026-03-01..2026-03-02"), ("2026-03-09..", "..2026-03-09")])
def test_only_a_rise_beyond_chance_fails(trace, sides):
    add_two_weeks(trace)
    done = trace("compare", *sides, "--format", "json")
    careful, use_uv = json.loads(done.out)["rules"]
    assert (done.status, careful["ok"], use_uv["ok"], use_uv["p_value"]) == (1, True, False, 0.0004316)
    assert use_uv["b"] == {"judged": 20, "violated": 12, "rate": 0.6, "interval": [0.3866, 0.7812]}
    done = trace("compare", *sides, "--format", "csv", "--fail-on", "never")
    assert (done.status, done.out.splitlines()[1].startswith("use-uv,worse,20,1,0.05,")) == (0, True)


@pytest.mark.parametrize(
    ("sides", "said"),
    [
        (["before:2026-03-05", "openagent"], "'openagent' is no period"),
        (["..2026-03-06", "2026-03-05.."], "overlap"),
        (["2026-03-05..2026-03-01", "after:2026-03-06"], "does not end after it starts"),
        (["before:README.md", "after:README.md"], "nor a committed file"),
        (["before:2026-03-02", "after:2026-03-02"], "None of the selected traces began in before:2026-03-02"),
    ],
)
def test_periods_that_cannot_be_compared(trace, sides, said):
    add_two_weeks(trace)
    done = trace("compare", *sides)
    assert (done.status, done.out, said in done.err) == (2, "", True), done.err
