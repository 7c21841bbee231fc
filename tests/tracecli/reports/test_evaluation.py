"""The text report of `trace evaluate`."""

from tests.support.examples import read, says, user, write, written
from tests.support.projects import use_own_rules_only


def test_the_report_names_trace_event_and_reason(trace):
    trace.add(written("bad", user("No need to ask."), read("a.ts"), write("a.ts")))
    assert trace("evaluate") == (
        1,
        "FAIL  bad  openagent\n"
        "      #2 error context-loading/no-context-loaded: wrote a.ts at #2 without reading standards/code-quality.md\n"
        "\n"
        "1 trace: 0 passed, 1 failed\n",
        "",
    )


def test_the_report_stays_short_for_ten_thousand_traces(trace):
    use_own_rules_only(trace, profiles={"openagent": {"rules": "context-loading"}})
    trace.add(*(written(f"t{number}", write("a.ts") if number % 2 else says("Hi")) for number in range(10_000)))
    lines = trace("evaluate").out.splitlines()
    assert len(lines) < 130
    assert "… and 4,975 more that need a look; --all lists every trace." in lines
    assert lines[-1] == "10,000 traces: 5,000 passed, 5,000 failed"
    assert trace("evaluate", "--all").out.count("no-context-loaded") == 5_000
