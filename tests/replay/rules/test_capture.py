"""`trace rules capture`: a stored trace becomes a short example."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from replay.rules.delta_debugging import shrink
from tests.support.examples import OPENCODE, ROOT, bash, call, forbids, read, says, user, written


def test_a_real_session_becomes_a_short_example(trace):
    trace("import", OPENCODE / "delegation")
    kept = trace.write(
        "evals/rules/context-loading.yaml",
        "# Mine\n[{id: a, expect: {budget: pass}, steps: [&s {kind: user, text: Hi}]}]",
    )
    done = trace.json("rules", "capture", "ses", "context-loading", "--id", "delegated")
    assert (done["expected"], done["is_right"]) == ("violate", True)
    assert done["steps"] <= 3 < 12 < done["of_steps"]
    assert kept.read_text().startswith("# Mine\n")
    assert trace.rows("SELECT root FROM traces")[0][0] not in kept.read_text()
    assert trace("rules", "test", kept).out.endswith("2 right, 0 wrong\n")
    assert "already" in trace("rules", "capture", "ses", "context-loading", "--id", "delegated").err


def test_a_captured_pass_still_catches_a_rule_that_forgets(trace):
    options = ["--store", ROOT / "traces"]
    [(trace_id,)] = trace.rows("SELECT trace_id FROM traces WHERE case_path LIKE '%standards-then-docs%'", *options)
    assert trace("rules", "capture", trace_id, "context-loading", *options).status == 0
    file = trace.root / "evals/rules/context-loading.yaml"
    assert [step["kind"] for step in yaml.safe_load(file.read_text())[0]["steps"]].count("tool") == 2
    assert trace("rules", "test", file, "--rules-dir", ROOT / "evals/examples/forgetful").status == 1


def test_a_false_alarm_keeps_all_that_led_to_it_and_fails_until_the_rule_is_mended(labelled):
    trace = labelled
    steps = [user("Tidy"), call("task", {"subagent_type": "x"}, child=[read("a")]), bash("format")]
    trace.store_written(written("long", *steps, bash("ls"), says("Done.")))
    trace("label", "long", "careful", "pass", "--note", "No removal.")
    assert "careful says violate" in trace("rules", "capture", "long", "careful").err
    [example] = yaml.safe_load((trace.root / "evals/rules/careful.yaml").read_text())
    assert example == written("long", *steps, note="No removal.", expect={"careful": "pass"})
    assert trace("rules", "test", "careful").status == 1
    trace.write("evals/rules/careful.sql", forbids("rm "))
    assert trace("rules", "test", "careful").status == 0


@pytest.mark.parametrize(("awaited", "kind"), [(False, "other"), (True, "careful")])
def test_a_type_that_a_case_names_gives_no_wrong_answer_and_no_note(labelled, awaited, kind):
    expected = {"rule": "careful", "shouldViolate": awaited, "violationType": kind}
    labelled.write("evals/typed.yaml", {"prompt": "Go", "expectedViolations": [expected]})
    labelled.store_written(written("typed", bash("rm a")), case="evals/typed.yaml")
    [example] = yaml.safe_load(labelled("rules", "capture", "typed", "careful", "--dry-run").out)
    assert (example["expect"], example.get("note")) == ({"careful": "violate"}, None)


def test_what_an_example_cannot_show_is_not_captured(labelled):
    labelled.write("evals/rules/recorded.sql", "SELECT trace_id FROM traces WHERE recorded")
    labelled.store_written(written("live"), recorded=True)
    done = labelled("rules", "capture", "live", "recorded")
    assert (done.status, list(labelled.root.glob("evals/rules/*.yaml"))) == (2, [])


@given(st.integers(1, 600), st.sets(st.integers(0, 599), max_size=4))
def test_shrinking_finds_the_few_that_matter(length, needed):
    needed = {item for item in needed if item < length}
    kept = shrink(list(range(length)), lambda item: item != 0, lambda tries: [needed <= set(each) for each in tries])
    assert kept == sorted({0, *needed})
