"""`trace rules score`: how well the rules agree with the labels."""

from evaluators.rulebook.labels import LabelFiles
from tests.support.examples import forbids
from tracestore.config.project import Project


def test_precision_recall_and_rules_that_never_fire(labelled):
    trace, project = labelled, Project.find()
    trace.write("evals/rules/idle.sql", forbids("never"))
    for name in ("caught", "caught too", "missed", "gone"):
        LabelFiles(project, trace.store).set(name, "careful", "violate", None, private=False)
    for name, rule in (("alarm", "careful"), ("clear", "careful"), ("clear", "budget"), ("clear", "renamed")):
        LabelFiles(project, trace.store).set(name, rule, "pass", None, private=False)
    grades = trace.json("rules", "score")
    [careful] = [list(each.values())[1:] for each in grades["rules"] if each["rule"] == "careful"]
    assert careful == [5, 5, 3, 5, 2, 1, 1, 1, 2 / 3, 2 / 3]
    assert [(each["trace_id"], each["message"]) for each in grades["mistakes"]] == [
        ("alarm", "format"),
        ("missed", None),
    ]
    assert "careful" not in grades["never_fired"]
    done = trace("rules", "score")
    assert "NEVER FIRED  idle  though it applied to 5 traces\n" in done.out
    assert [done.err.count(words) for words in ("'renamed'", "does not judge", "not in this store")] == [1, 1, 1]
