"""The options that select stored traces."""

from datetime import UTC, datetime, timedelta

import pytest

import replay
from tests.support.examples import bash, says, user, written
from tests.support.projects import prepared_once, use_own_rules_only
from tracestore import TraceError


@pytest.fixture
@prepared_once
def five(trace):
    use_own_rules_only(trace)
    recently = (datetime.now(UTC) - timedelta(hours=1)).isoformat()
    trace.add(written("undated"), written("new", bash("ls"), started_at=recently, agent="build", model="p/large"))
    tied = [written(f"old{day}", started_at=f"2020-01-0{day}T03:00Z", model="p/small") for day in (1, 2)]
    trace.add(*tied, options=["--case", trace.write("evals/context/a.yaml", {"prompt": "Hello"})])
    trace.add(written("old", started_at="2019-01-01"))


@pytest.mark.usefixtures("five", "in_tokyo")
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--since", "7d"], "new"),
        (["--since", "2020-01-01", "--until", "2020-01-01"], "old1"),
        (["old", "n"], "old new"),
        (["--agent", "Build"], "new"),
        (["--model", "small"], "old1 old2"),
        (["--case", "evals/**/a.yaml"], "old1 old2"),
        (["--case", "context/*"], "old1 old2"),
        (["--case", "./evals/context"], "old1 old2"),
        (["--case", "a.yaml", "--latest"], "old2"),
        (["--where", "tool_calls > 0 -- some"], "new"),
        (["--where", "model = 'p/small' OR agent = 'build'", "--where", "trace_id LIKE 'old%'"], "old1 old2"),
        (["--model", "small", "--model", "large"], "old1 old2 new"),
        (["--agent", "build", "--agent", "nobody"], "new"),
        (["--case", "context/*", "--case", "b.yaml"], "old1 old2"),
    ],
)
def test_filters(trace, arguments, expected):
    assert list(trace.results("--rule", "behavior", *arguments)) == expected.split()


@pytest.mark.usefixtures("five")
def test_undated_traces_are_left_out_and_counted(trace):
    assert "(1 undated left out)" in trace("evaluate", "--since", "7d").out


@pytest.mark.usefixtures("five")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ol"], "Several traces"),
        (["zzz"], "No trace's id"),
        (["--agent", "nobody"], "--allow-empty"),
        (["--where", "nope > 1"], "--where: "),
        (["--where", "true); DROP VIEW events; SELECT (1"], "--where: "),
    ],
)
def test_a_selection_that_finds_nothing_is_an_error(trace, arguments, message):
    done = trace("evaluate", *arguments)
    assert (done.status, message in done.err) == (2, True)


def test_allow_empty(trace):
    assert trace("evaluate", "--allow-empty")[:2] == (0, "0 traces: 0 passed, 0 failed\n")


def test_the_revision_is_chosen_before_the_filter(trace):
    trace.add(written("t", agent="first"))
    [old] = trace.files()
    saved = old.read_bytes()
    trace.add(written("t", agent="second"))
    old.write_bytes(saved)
    assert trace.json("list", "--agent", "first") == []


@pytest.mark.usefixtures("five")
def test_from_python(trace):
    result = replay.evaluate(trace.store, until=datetime(2020, 1, 2, tzinfo=UTC), rules="context-loading")
    assert (result.ok, result.summary) == (
        True,
        replay.Summary(traces=2, passed=2, failed=0, inconclusive=0, undated=1, unknown=0),
    )
    with pytest.raises(TraceError, match="None of the 5"):
        replay.evaluate(agent="nobody")


def test_one_prompt_variant_does_not_hide_another(trace):
    for name in ("brief", "wordy"):
        trace.store_written(written(name), prompt_variant=name)
    assert len(trace.json("list", "--latest")) == 2


def test_a_saved_replay_does_not_take_its_recording_s_place(trace):
    use_own_rules_only(trace)
    trace.write("evals/a.yaml", {"prompt": "Hi"})
    for name, day, facts in (("recorded", 1, {}), ("replayed", 2, {"replay_of": "recorded", "outcome": "error"})):
        steps = written(name, user("Hi"), says("Hello"), started_at=f"2026-01-0{day}T00:00:00Z")
        trace.store_written(steps, case="evals/a.yaml", run_id=name, **facts)
        if not facts:
            trace("evaluate", "--baseline", "baseline.json", "--update-baseline")
    assert list(trace.results("--latest")) == ["recorded"]
    result = trace.json("evaluate", "--baseline", "baseline.json")
    assert (result["ok"], {each["traces"] for each in result["cases"] + result["groups"]}) == (True, {1})
    assert trace("evaluate", "--run", "replayed", "--baseline", "baseline.json").status == 1
    assert "replay: evals/a.yaml" in trace("list").out
