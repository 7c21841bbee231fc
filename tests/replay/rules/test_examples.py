"""`trace rules test`."""

import pytest

from tests.support.examples import BUILT_IN_RULES, NO_BASH, ROOT, bash, read, write, written


def example(name, *steps, rule="no-bash", verdict="pass", **facts):
    return written(name, *steps, agent=None, expect={rule: verdict}, **facts)


def test_every_built_in_rule_passes_and_violates_as_its_examples_say(trace):
    checks = trace.json("rules", "test")["checks"]
    assert [check for check in checks if not check["ok"]] == []
    for verdict in ("pass", "violate"):
        assert sorted({check["rule"] for check in checks if check["found"] == verdict}) == BUILT_IN_RULES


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
