"""`trace rules` and `trace rules show`."""

from tests.support.examples import BUILT_IN_RULES, NO_BASH


def test_the_list_has_own_rules_and_their_profiles(trace):
    trace.write("evals/rules/no-bash.sql", NO_BASH)
    listed = {rule["name"]: rule for rule in trace.json("rules")}
    assert sorted(listed) == sorted([*BUILT_IN_RULES, "no-bash"])
    assert (listed["delegation"]["severity"], listed["delegation"]["profiles"]) == ("warning", ["openagent"])
    assert trace("rules").out.splitlines()[-1].split() == ["no-bash", "error", "openagent,", "general", "No", "shell"]


def test_show_gives_the_reason_the_parameters_in_force_an_example_and_the_query(trace):
    trace.write("evals/trace.yaml", {"profiles": {"openagent": {"params": {"delegation_threshold": 6}}}})
    shown = trace("rules", "show", "delegation").out
    for part in ("Why: ", "missing-delegation", "delegation_threshold: 6", "  write src/tax.js", "FROM files"):
        assert part in shown
    assert trace.json("rules", "show", "delegation")["params"]["scratch_folders"] == [".tmp"]
