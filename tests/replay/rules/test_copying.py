"""`trace rules copy`."""

from tests.support.examples import ROOT, bash, written


def test_a_copy_is_the_whole_rule_and_flips_nothing(trace):
    trace.add(written("t", bash("git push --force"), agent="helper"), written("u", bash("git push --force")))
    trace.commit()
    done = trace("rules", "copy", "destructive-command")
    names = ("destructive-command.sql", "destructive-command.yaml")
    assert (done.status, done.out) == (0, "".join(f"wrote  evals/rules/{name}\n" for name in names))
    for name in names:
        assert (trace.root / "evals/rules" / name).read_bytes() == (ROOT / "evaluators/rules" / name).read_bytes()
    assert trace("diff").out.endswith("2 traces: no flip\n")


def test_nothing_of_ones_own_is_overwritten(trace):
    examples = trace.write("evals/rules/budget.yaml", [written("mine", expect={"budget": "pass"})])
    before = examples.read_text()
    assert trace("rules", "copy", "budget").out == "wrote  evals/rules/budget.sql\n"
    assert examples.read_text() == before
    for name, complaint in (("budget", "Edit it in evals/rules/budget.sql"), ("bugdet", "Did you mean 'budget'?")):
        done = trace("rules", "copy", name)
        assert (done.status, complaint in done.err) == (2, True)
