"""`trace rules`: listing, explaining and testing rules."""

import pytest

from tests.support.examples import ROOT, bash, read, write, written

BUILT_IN = sorted(path.stem for path in ROOT.glob("evaluators/rules/*.sql"))
NO_BASH = "/*\ndescription: No shell. Ever.\n*/\nSELECT trace_id, seq FROM tool_calls WHERE tool = 'bash'"


def example(name, *steps, rule="no-bash", verdict="pass", **facts):
    return written(name, *steps, agent=None, expect={rule: verdict}, **facts)


def test_every_built_in_rule_passes_and_violates_as_its_examples_say(trace):
    checks = trace.json("rules", "test")["checks"]
    assert [check for check in checks if not check["ok"]] == []
    for verdict in ("pass", "violate"):
        assert sorted({check["rule"] for check in checks if check["found"] == verdict}) == BUILT_IN


def test_the_list_has_own_rules_and_their_profiles(trace):
    trace.write("evals/rules/no-bash.sql", NO_BASH)
    listed = {rule["name"]: rule for rule in trace.json("rules")}
    assert sorted(listed) == sorted([*BUILT_IN, "no-bash"])
    assert (listed["delegation"]["severity"], listed["delegation"]["profiles"]) == ("warning", ["openagent"])
    assert trace("rules").out.splitlines()[-1].split() == ["no-bash", "error", "openagent,", "general", "No", "shell"]


def test_show_gives_the_reason_the_parameters_in_force_an_example_and_the_query(trace):
    trace.write("evals/trace.yaml", {"profiles": {"openagent": {"params": {"delegation_threshold": 6}}}})
    shown = trace("rules", "show", "delegation").out
    for part in ("Why: ", "missing-delegation", "delegation_threshold: 6", "  write src/tax.js", "FROM files"):
        assert part in shown
    assert trace.json("rules", "show", "delegation")["params"]["scratch_folders"] == [".tmp"]


def test_a_wrong_example_is_named_with_its_evidence(trace):
    trace.write("evals/rules/no-bash.sql", NO_BASH)
    examples = [
        example("good", read("a")),
        example("mislabelled", bash("ls")),
        example("other-type", bash("ls"), verdict="violate", violations=["shell"]),
    ]
    trace.write("evals/rules/no-bash.yml", examples)
    done = trace("rules", "test", "no-bash")
    assert done.status == 1
    assert done.out.splitlines()[:5] == [
        "WRONG  evals/rules/no-bash.yml  mislabelled",
        "       no-bash: expected pass, found violate",
        "       error no-bash: No shell. Ever.",
        "WRONG  evals/rules/no-bash.yml  other-type",
        "       no-bash: expected shell, found no-bash",
    ]
    assert done.out.endswith("3 checks: 1 right, 2 wrong\n")
    assert not trace.store.exists()


def test_own_examples_take_the_settings_and_built_in_ones_the_defaults(trace):
    trace.write("evals/trace.yaml", {"profiles": {"openagent": {"params": {"delegation_threshold": 2}}}})
    two = example("three-files", write("a"), write("b"), rule="delegation", verdict="violate")
    trace.write("evals/rules/delegation.yaml", [two])
    checks = trace.json("rules", "test", "delegation")["checks"]
    assert [(c["found"], c["ok"]) for c in checks if c["id"] == "three-files"] == [("pass", True), ("violate", True)]


def test_a_replaced_rule_leaves_its_examples_behind_but_a_replaced_view_does_not(trace):
    trace.write("mine/tool-usage.sql", NO_BASH)
    assert "tool-usage has no examples" in trace("rules", "test", "tool-usage", "--rules-dir", "mine").err
    view = (ROOT / "evaluators/views/shell_commands.sql").read_text()
    trace.write("other/views/shell_commands.sql", view.replace("tool = 'bash'", "false"))
    assert trace("rules", "test", "tool-usage", "--rules-dir", "other").status == 1


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        (None, ["show", "delegatio"], "Did you mean 'delegation'?"),
        (None, ["test", "delegatio"], "Did you mean 'delegation'?"),
        (None, ["test", "x.yaml"], "x.yaml: No such file"),
        ("# nothing yet", ["test", "x.yaml"], "holds no example"),
        ([written("t")], ["test", "x.yaml"], "x.yaml: t: needs steps, and what to expect"),
        ([example("t", rule="delegatio")], ["test", "x.yaml"], "unknown rule 'delegatio'"),
        ([example("t", rule="budget", verdict="violates")], ["test", "x.yaml"], "Did you mean 'violate'?"),
        ([example("t", {"kind": "usr"})], ["test", "x.yaml"], "step 1: unknown kind 'usr'"),
    ],
)
def test_what_cannot_be_tested_is_an_error(trace, content, arguments, message):
    if content:
        trace.write("x.yaml", content)
    done = trace("rules", *arguments)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
