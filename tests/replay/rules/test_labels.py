"""`trace label`, and the file of labels."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from evaluators.rulebook.labels import LabelFiles
from tracestore.config.project import Project

LABELS = "evals/labels.jsonl"


def test_a_label_is_given_changed_listed_and_removed(labelled):
    trace = labelled
    assert trace("label", "mis", "careful", "violate", "--note", 'A "line"\nand é').status == 0
    trace("label", "alarm", "careful", "violate", "--note", "Hasty.")
    assert "as pass (it was violate)" in trace("label", "alarm", "careful", "pass").out
    trace("label", "missed", "careful", "violate")
    assert (trace.root / LABELS).read_text() == (
        '{"trace_id": "alarm", "rule": "careful", "label": "pass"}\n'
        '{"trace_id": "missed", "rule": "careful", "label": "violate", "note": "A \\"line\\"\\nand é"}\n'
    )
    assert trace("label", "al", "careful", "--remove").status == 0
    assert [label["trace_id"] for label in trace.json("label")] == ["missed"]
    mistakes = (["c", "careful", "pass"], ["clear", "carefull", "pass"], ["clear", "careful", "ok"])
    for arguments in (*mistakes, ["clear", "careful", "--remove"], ["clear", "careful", "--note", "x"]):
        assert trace("label", *arguments).status == 2
    assert len(trace.json("label")) == 1


def test_two_branches_labels_merge_and_a_contradiction_is_refused_until_settled(labelled):
    trace = labelled
    trace.commit()
    for branch, own, answer in (("one", "caught", "pass"), ("two", "clear", "violate")):
        trace.git("checkout", "--quiet", "-b", branch, "main")
        trace("label", own, "careful", "pass")
        trace("label", "alarm", "careful", answer)
        trace.commit()
    trace.git("merge", "--quiet", "one")
    done = trace("rules", "score")
    assert (done.status, done.err[:33]) == (2, f"error: {LABELS}:3: says")
    trace("label", "alarm", "careful", "pass")
    assert [label["trace_id"] for label in trace.json("label")] == ["alarm", "caught", "clear"]


def test_labels_given_at_once_are_all_kept(trace):
    files = LabelFiles(Project.find(), trace.store)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: files.set(str(number), "budget", "pass", None, private=False), range(24)))
    assert len(files.read()) == 24


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("<<<<<<< HEAD", "a merge left its marks"),
        ('{"trace_id": "a",', "not valid JSON"),
        ('{"trace_id": "a", "rule": "b", "label": "ok"}', "label: expected 'pass' or 'violate'"),
        ('{"trace_id": "a", "rule": "b", "label": "pass", "notes": ""}', "Did you mean 'note'?"),
    ],
)
def test_a_broken_file_is_named_and_left_as_it_is(labelled, line, said):
    file = labelled.write(LABELS, f"\n{line}\n")
    done = labelled("label", "clear", "careful", "pass")
    assert (done.status, file.read_text()) == (2, f"\n{line}\n")
    assert f"{LABELS}:2: " in done.err
    assert said in done.err
