"""`trace label`, `trace rules score`, `trace rules capture`, and verdicts in `trace sql`."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from evaluators.rulebook.labels import read_labels, set_label
from recorder.formats.written.writer import as_yaml
from replay.rules.delta_debugging import shrink
from tests.support.examples import OPENCODE, OWN_RULES_ONLY, ROOT, bash, call, forbids, read, says, user, written
from tracestore.config.project import Project
from tracestore.userfiles import yamlfile

LABELS = "evals/labels.jsonl"


@pytest.fixture
def labelled(trace):
    trace.write("evals/trace.yaml", OWN_RULES_ONLY)
    trace.write("evals/rules/careful.sql", forbids("rm"))
    commands = {"caught": "rm a", "caught too": "rm b", "alarm": "format", "missed": "unlink a", "clear": "ls"}
    trace.store_written(*(written(name, bash(line)) for name, line in commands.items()))
    return trace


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
    project = Project.find()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: set_label(project, str(number), "budget", "pass", None), range(24)))
    assert len(read_labels(project)) == 24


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


def test_precision_recall_and_rules_that_never_fire(labelled):
    trace, project = labelled, Project.find()
    trace.write("evals/rules/idle.sql", forbids("never"))
    for name in ("caught", "caught too", "missed", "gone"):
        set_label(project, name, "careful", "violate", None)
    for name, rule in (("alarm", "careful"), ("clear", "careful"), ("clear", "budget"), ("clear", "renamed")):
        set_label(project, name, rule, "pass", None)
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


def test_sql_sees_verdicts_violations_and_labels(labelled):
    labelled("label", "alarm", "careful", "pass")
    query = """
        SELECT trace_id, v.verdict, t.verdict AS whole, label, seq, message
        FROM verdicts v JOIN trace_verdicts t USING (trace_id) LEFT JOIN violations USING (trace_id, rule)
        LEFT JOIN labels USING (trace_id, rule) WHERE trace_id IN ('alarm', 'clear') ORDER BY 1"""
    assert labelled.rows(query) == [
        ("alarm", "violate", "fail", "pass", 0, "format"),
        ("clear", "pass", "pass", None, None, None),
    ]


def test_shared_views_beside_verdicts_hold_every_trace(trace):
    profiles = {
        "openagent": {"rules": ["context-loading"]},
        "general": {"rules": [], "params": {"context_folders": "x"}},
    }
    trace.write("evals/trace.yaml", {"profiles": profiles})
    trace.store_written(written("a", read("x/a"), bash("echo > b")), written("b", read("x/a"), agent="other"))
    query = "SELECT trace_id, is_context FROM reads JOIN trace_verdicts USING (trace_id) ORDER BY 1"
    assert trace.rows(query) == [("a", False), ("b", False)]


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


@given(st.text(), st.text(min_size=1))
def test_an_example_reads_back_as_it_was_written(text, key):
    example = {"id": text, "steps": [user(text), call("task", {key: [text]}, child=[says(text)])]}
    assert yamlfile.documents(as_yaml(example), "example")[0][0] == [example]


@given(st.integers(1, 600), st.sets(st.integers(0, 599), max_size=4))
def test_shrinking_finds_the_few_that_matter(length, needed):
    needed = {item for item in needed if item < length}
    kept = shrink(list(range(length)), lambda item: item != 0, lambda tries: [needed <= set(each) for each in tries])
    assert kept == sorted({0, *needed})
