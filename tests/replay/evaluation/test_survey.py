"""A user's rule sees the whole selection, however that is cut up for the other rules."""

import pytest

from evaluators.rulebook.definitions import BEHAVIOR, FIGURES, Rulebook
from replay.evaluation import batches
from tests.support.examples import OWN_RULES_ONLY, ROOT, bash, forbids, written
from tests.support.projects import prepared_once, use_own_rules_only
from tracestore.config.project import Project

COUNTS = "SELECT trace_id, count(*) OVER () AS message FROM traces"
TWINS = "SELECT trace_id FROM traces QUALIFY count(*) OVER (PARTITION BY title) > 1"
ALONE = "/*\ncompares_traces: false\n*/\n"


@pytest.fixture
@prepared_once
def four(trace):
    """Two files of two traces, of which `a` and `d` have one title."""
    trace.write("evals/trace.yaml", OWN_RULES_ONLY)
    trace.store_written(written("a", bash("rm x"), note="same"), written("b", bash("ls"), note="b"))
    trace.store_written(written("c", bash("ls"), note="c", agent="other"), written("d", bash("ls"), note="same"))


@pytest.mark.usefixtures("four")
def test_only_a_rule_that_says_so_and_whose_views_say_so_is_batched(trace, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_EVENTS", 2)
    trace.write("evals/rules/whole.sql", COUNTS)
    trace.write("evals/rules/batched.sql", ALONE + COUNTS)
    trace.write("evals/rules/views/counts.sql", COUNTS)
    trace.write("evals/rules/by-view.sql", ALONE + "FROM counts")
    found = trace.rows("SELECT rule, message, count(*) FROM violations GROUP BY ALL ORDER BY 1")
    assert found == [("batched", "2", 4), ("by-view", "4", 4), ("whole", "4", 4)]


@pytest.mark.usefixtures("four")
def test_it_sees_the_traces_of_a_profile_with_other_parameters(trace):
    profiles = OWN_RULES_ONLY["profiles"] | {"general": {"rules": [], "params": {"scratch_folders": "x"}}}
    trace.write("evals/trace.yaml", {"profiles": profiles})
    trace.write("evals/rules/whole.sql", COUNTS)
    assert trace.rows("SELECT message, count(*) FROM violations GROUP BY 1") == [("4", 4)]


@pytest.mark.usefixtures("four")
def test_one_trace_is_shown_with_its_verdict_in_the_store(trace):
    use_own_rules_only(trace)
    trace.write("evals/rules/twins.sql", TWINS)
    assert trace.json("show", "d")["result"]["rules"] == {"twins": "violate"}


@pytest.mark.usefixtures("four")
@pytest.mark.parametrize("events", [2, 100])
def test_a_diff_does_not_clear_a_trace_that_such_a_rule_still_fails(trace, monkeypatch, events):
    monkeypatch.setattr(batches, "BATCH_EVENTS", events)
    trace.write("evals/rules/twins.sql", TWINS)
    trace.write("evals/rules/careful.sql", forbids("rm", "severity: warning"))
    trace.write("strict/careful.sql", forbids("rm"))
    diff = trace.json("diff", "strict")
    assert (diff["summary"]["appeared"], diff["trace_flips"]) == (1, [])


def test_a_replaced_view_reaches_the_built_in_queries_that_use_it(trace):
    assert Rulebook.load(Project.find()).comparing == set()
    for view in ("tool_uses", "trace_times"):
        trace.write(f"evals/rules/views/{view}.sql", (ROOT / f"evaluators/views/{view}.sql").read_text())
    assert Rulebook.load(Project.find()).comparing == {BEHAVIOR, FIGURES, "budget"}
