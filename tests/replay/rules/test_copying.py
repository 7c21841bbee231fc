"""`trace rules copy`."""

from tests.support.examples import ROOT, bash, forbids, written


def test_a_copy_is_the_whole_rule_and_flips_nothing(trace):
    trace.add(written("t", bash("git push --force"), agent="helper"), written("u", bash("git push --force")))
    trace.commit()
    done = trace("rules", "copy", "destructive-command")
    assert (done.status, done.out) == (0, "wrote  evals/rules/destructive-command.sql\n")
    copy, original = (
        folder / "rules/destructive-command.sql" for folder in (trace.root / "evals", ROOT / "evaluators")
    )
    assert copy.read_bytes() == original.read_bytes()
    assert trace("diff").out.endswith("2 traces: no flip\n")


def test_nothing_of_ones_own_is_overwritten(trace):
    trace.write("evals/rules/budget.sql", forbids("rm "))
    for name, complaint in (("budget", "Edit it in evals/rules/budget.sql"), ("bugdet", "Did you mean 'budget'?")):
        done = trace("rules", "copy", name)
        assert (done.status, complaint in done.err) == (2, True)
