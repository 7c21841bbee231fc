"""The text report of `trace evaluate`."""

import pytest

from tests.support.examples import bash, read, says, user, write, written
from tests.support.projects import prepared_once, use_own_rules_only

CAREFUL = """
SELECT trace_id, seq, args ->> 'command' AS severity, format('ran it at #{}', seq) AS message
FROM tool_calls WHERE severity IN ('error', 'warning', 'info', 'unknown')
"""


@prepared_once
def add_sessions(trace):
    trace.store_written(
        written("a-error", user("Ship it"), bash("error"), bash("warning"), note="Release 2"),
        written(
            "b-warned", user("Fix\n\n  the \x1b[31m\x1b[31Abasket " + "now " * 99), bash("warning"), bash("unknown")
        ),
        written("c-info", user("Tidy up"), bash("info"), note="New session - 2026-01-02T03:04:05.678Z"),
        *(written(f"d-empty{number}", user("Hi")) for number in range(30)),
        *(written(f"e-unsure{number}", *[says("Hm")] * number, bash("unknown")) for number in range(3)),
        written("f-clean", user("Look"), bash("ls")),
    )


@pytest.fixture
def report(trace):
    use_own_rules_only(trace, profiles={"openagent": {"rules": ["absent", "careful"]}})
    trace.write("evals/rules/careful.sql", CAREFUL)
    trace.write("evals/rules/absent.sql", "SELECT trace_id, 'never' AS message FROM traces WHERE false")
    add_sessions(trace)
    return lambda *options: [" ".join(line.split()) for line in trace("evaluate", *options).out.splitlines()]


def test_the_report_opens_with_the_findings_and_says_once_what_many_traces_share(report):
    lines = report()
    assert lines[: lines.index("Means per trace:")] == [
        "rule found pass violate n/a unknown",
        "careful 1 error, 2 warnings, 1 info 31 3 0 3",
        "absent nothing 37 0 0 0",
        "30 traces inconclusive: empty: the agent said and did nothing",
        "3 checks unknown (careful): ran it at #…",
        "",
        'FAIL a-error openagent "Release 2"',
        "#1 error careful: ran it at #1",
        "#2 warning careful: ran it at #2",
        f'WARN b-warned openagent "Fix the \\x1b[31Abasket {"now " * 16}now…"',
        "#1 warning careful: ran it at #1",
        'INFO c-info openagent "Tidy up"',
        "#1 info careful: ran it at #1",
        "",
    ]


def test_with_all_the_findings_still_come_first_and_each_unknown_is_told(report):
    lines = report("--all")
    labels = [line.split()[0] for line in lines if line[:4].isupper() and line[0] != "#" and "openagent" in line]
    assert labels == ["FAIL", "WARN", "INFO", *["INCONCLUSIVE"] * 30, *["PASS"] * 4]
    assert "unknown careful: ran it at #2" in lines


def test_markdown_opens_with_the_rules_and_names_the_sessions(report):
    lines = report("--format", "markdown")
    assert lines[6] == "| `careful` | 1 error, 2 warnings, 1 info | 31 | 3 | 0 | 3 |"
    items = [line for line in lines if line.startswith("- **")]
    assert items[0] == "- **fail** `openagent` `a-error` `Release 2`"
    assert items[2] == "- **warning** `openagent` `c-info` `Tidy up`"


def test_the_report_names_trace_event_and_reason(trace):
    trace.add(written("bad", user("No need to ask."), read("a.ts"), write("a.ts")))
    assert trace("evaluate") == (
        1,
        'FAIL  bad  openagent  "No need to ask."\n'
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
