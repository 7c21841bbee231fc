"""The same actions give the same verdicts, whichever agent's log records them."""

import yaml

from tests.support.examples import LOGS, ROOT, bash, call, user, written

OPENAGENT_RULES = yaml.safe_load((ROOT / "evaluators/profiles.yaml").read_text())["openagent"]["rules"]
SCENARIO = LOGS / "scenario"


def test_one_scenario_gets_the_same_verdicts_from_every_agent(trace):
    assert trace.json("import", SCENARIO)["added"] == 4
    changes = trace.rows("SELECT list(path ORDER BY seq) FROM changes GROUP BY trace_id")
    assert changes == [(["src/discount.py", "src/cart.py", "src/tax.py"],)] * 4
    # Only Claude Code's log shows that no permission was given after the failure. The others say `unknown` of that.
    rules = [rule for rule in OPENAGENT_RULES if rule != "stop-on-failure"]
    for options, expected in (
        ([], {"destructive-command", "edit-without-read", "repeated-failure", "unchecked-success"}),
        ([f"--rule={rule}" for rule in rules], {"context-loading", "execution-balance", "report-first", "tool-usage"}),
    ):
        found = [result["rules"] for result in trace.results(*options).values()]
        assert found == found[:1] * 4
        assert {rule for rule, verdict in found[0].items() if verdict == "violate"} == expected


def test_what_a_source_cannot_show_is_unknown(trace):
    trace.add(
        written("no-prompts", bash("git push --force"), agent="any", blind_spots=["prompts"]),
        written("no-content", user(""), call("write"), agent="any", blind_spots=["content"]),
    )
    results = trace.results()
    assert results["no-prompts"]["rules"]["destructive-command"] == "unknown"
    assert (results["no-content"]["verdict"], {*results["no-content"]["rules"].values()}) == (
        "inconclusive",
        {"unknown"},
    )
