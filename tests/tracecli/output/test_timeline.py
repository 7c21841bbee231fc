"""The timeline that `trace show` prints."""

from tests.support.examples import OPENCODE


def test_show_nests_subagents_and_puts_violations_in_place(trace):
    trace("import", OPENCODE / "delegation")
    lines = trace("show", "ses").out.split("\n")
    task = lines.index("  #15  task       task-manager: Ask task-manager")
    assert lines[4:6] == ["Turn 1", "   #0  human      Plan the fix for calc.py."]
    assert lines[task + 1].startswith("       ^ error approval-gate/missing-approval: delegated to task-manager")
    assert lines[task + 2].startswith("       ^ error context-loading/no-context-loaded: delegated to task-manager")
    assert lines[task + 3].startswith("  #16  │ parent     Load .tmp/context/")
    assert lines[-2] == "FAIL"
