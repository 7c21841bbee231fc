"""The engine: which rules judge a trace, what their rows become, and how a broken one is refused."""

import json

import pytest
import yaml

from tests.support.examples import CODE_STANDARD, OPENCODE, ROOT, bash, read, user, write, written
from tests.support.projects import add_greeting, use_own_rules_only

NO_BASH = "SELECT trace_id, seq FROM tool_calls WHERE tool = 'bash'"


def rule(query, **header):
    return f"/*\n{yaml.safe_dump(header)}*/\n{query}\n"


def test_context_loading_holds_across_the_turns_of_a_real_session(trace):
    trace("import", OPENCODE / "multi-turn-approval")
    assert [result["rules"]["context-loading"] for result in trace.results("--rule", "context-loading").values()] == [
        "pass"
    ]


def test_a_violation_names_its_event_and_its_evidence(trace):
    trace.add(written("t", user("Go"), write("src/a.ts"), read(CODE_STANDARD)))
    assert trace.results("--rule", "context-loading")["t"]["violations"] == [
        {
            "rule": "context-loading",
            "type": "context-loaded-after-execution",
            "severity": "error",
            "seq": 1,
            "message": "wrote src/a.ts at #1 before reading standards/code-quality.md at #2",
            "expected": False,
        }
    ]


def test_only_trace_id_is_required_and_only_errors_fail(trace):
    add_greeting(trace)
    use_own_rules_only(trace)
    trace.write(
        "evals/rules/bare.sql", rule("SELECT trace_id FROM traces; -- all", severity="warning", description="No.")
    )
    trace.write("evals/rules/own.sql", rule("SELECT trace_id, 'info' AS severity FROM traces", description="a/**/*.md"))
    result = trace.results()["t"]
    assert result["verdict"] == "pass"
    assert [(v["type"], v["severity"], v["seq"], v["message"]) for v in result["violations"]] == [
        ("bare", "warning", None, "No."),
        ("own", "info", None, "a/**/*.md"),
    ]


def test_a_rule_answers_pass_violate_not_applicable_or_unknown(trace):
    trace.add(written("bad", bash("ls"), agent="x"), written("good", read("a"), agent="x"), written("idle", agent="x"))
    trace("import", OPENCODE / "bash-fails-then-edit/export.json")
    trace.write("evals/rules/r.sql", rule(NO_BASH, applies="SELECT trace_id FROM tool_calls", needs="permissions"))
    assert [(result["rules"]["r"], result["verdict"]) for result in trace.results("--rule", "r").values()] == [
        ("violate", "fail"),
        ("pass", "pass"),
        ("n/a", "pass"),
        ("unknown", "inconclusive"),
    ]


def test_later_folders_replace_rules_and_views(trace):
    trace.add(written("t", user("No need to ask."), read("a.ts"), write("a.ts")))
    trace.write("no-changes/views/changes.sql", (ROOT / "evaluators/views/changes.sql").read_text() + "LIMIT 0")
    only = ("--rule", "context-loading")
    assert trace.results(*only, "--rules-dir", "no-changes")["t"]["rules"]["context-loading"] == "n/a"
    trace.write("evals/rules/context-loading.sql", NO_BASH)
    assert trace.results()["t"]["verdict"] == "pass"
    trace.write("stricter/context-loading.sql", "SELECT trace_id FROM traces")
    assert trace.results(*only, "--rules-dir", "stricter")["t"]["verdict"] == "fail"


def test_profiles_choose_rules_and_parameters_by_agent(trace):
    steps = [read("guides/style.md"), write("a.ts"), bash("ls")]
    trace.add(*(written(agent, *steps, agent=agent) for agent in ("core/OpenAgent", "writer", "build")))
    trace.write("evals/rules/no-bash.sql", NO_BASH)
    params = {"context_folders": "guides", "code_standard": "style.md"}
    writers = {"agents": "Writer", "rules": "context-loading", "skip": "no-bash", "params": params}
    trace.write("evals/trace.yaml", {"profiles": {"writers": writers}})
    names = ("context-loading", "no-bash", "budget")
    assert {key: [*map(result["rules"].get, names)] for key, result in trace.results().items()} == {
        "core/OpenAgent": ["violate", "violate", None],
        "writer": ["pass", None, None],
        "build": [None, "violate", "pass"],
    }
    assert trace.json("evaluate", "--profile", "writers")["summary"]["passed"] == 3


def test_a_parameter_is_a_value_and_never_sql(trace):
    add_greeting(trace)
    use_own_rules_only(trace)
    text = "'; DROP VIEW events; --"
    trace.write("evals/rules/r.sql", rule("SELECT trace_id, $text AS message FROM traces", params={"text": text}))
    assert trace.results()["t"]["violations"][0]["message"] == text


def test_a_rule_sees_only_the_selected_traces(trace):
    use_own_rules_only(trace)
    trace.add(written("a"), written("b"))
    trace.write("evals/rules/r.sql", "SELECT 'a' AS trace_id, count(DISTINCT trace_id) AS message FROM events")
    assert trace.results("a")["a"]["violations"][0]["message"] == "1"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rule("SELECT trace_id\nFROM tool_calls WHERE toool = 1", severity="error"), "LINE 5:"),
        (rule("SELECT trace_id FROM WHERE", severity="error"), "LINE 4:"),
        (rule(NO_BASH, severty="error"), "bad.sql:2: unknown key 'severty'. Did you mean 'severity'?"),
        ("/*\nseverity: error\nSELECT 1", "this comment does not end"),
        ("SELECT trace_id, 'why' AS mesage FROM traces", "'mesage', which has no effect.\nDid you mean 'message'?"),
        ("SELECT trace_id FROM messages WHERE says(text, 'refusl')", "refusal"),
        ("SELECT seq FROM events", "returns no trace_id"),
        (rule(NO_BASH, applies="SELECT 1"), "`applies` returns no trace_id"),
        ("SELECT trace_id, 'fatal' AS severity FROM traces", "'fatal' is not a severity"),
        ("SELECT trace_id FROM traces WHERE agent = $nobody", "nobody"),
        ("", "There is no query"),
        ("SELECT 1; DROP VIEW events", "Expected one SELECT"),
        ("SELECT content AS trace_id FROM read_text('written.json')", "Permission"),
        ("WITH x AS (COPY (SELECT 1) TO 'FILE') SELECT 't' AS trace_id", "COPY"),
    ],
)
def test_a_broken_rule_is_an_error_that_names_it(trace, text, message):
    add_greeting(trace)
    use_own_rules_only(trace)
    trace.write("evals/rules/bad.sql", text.replace("FILE", str(trace.files()[0])))
    done = trace("evaluate")
    assert (done.status, done.out) == (2, "")
    assert "bad.sql" in done.err
    assert message in done.err
    assert trace("verify").status == 0


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (["--rule", "context-loadng"], {}, "Did you mean 'context-loading'?"),
        (["--rule", "behaviour"], {}, "Did you mean 'behavior'?"),
        (["--profile", "openagnet"], {}, "Did you mean 'openagent'?"),
        (["--rules-dir", "nowhere"], {}, "There is no rule in nowhere"),
        ([], {"profiles": {"p": {"rules": "nope"}}}, "unknown rule 'nope'"),
        ([], {"profiles": {"p": {"params": {"code_standrd": 1}}}}, "Did you mean 'code_standard'?"),
        (
            [],
            {"profiles": {"p": {"agent": "a"}}},
            "trace.yaml:3: unknown key 'profiles.p.agent'. Did you mean 'agents'?",
        ),
    ],
)
def test_an_unknown_name_is_an_error(trace, arguments, settings, message):
    add_greeting(trace)
    trace.write("evals/trace.yaml", settings)
    done = trace("evaluate", *arguments)
    assert done.status == 2
    assert message in done.err


@pytest.mark.parametrize(
    "example", [written("t") | {"steps": []}, written("t", user("Hi")), written("t", agent="other")]
)
def test_a_trace_that_nothing_judged_is_not_a_pass(trace, example):
    trace.add(example)
    use_own_rules_only(trace, profiles={"general": {"rules": []}, "openagent": {"rules": "context-loading"}})
    done = trace("evaluate", "--format", "json")
    assert [result["verdict"] for result in json.loads(done.out)["traces"]] == ["inconclusive"]
    assert (done.status, trace("evaluate", "--strict").status) == (2, 1)
