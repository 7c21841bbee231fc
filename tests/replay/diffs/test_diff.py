"""`trace diff`: what flips between two versions of the rules, and whether for the better."""

import shutil

import pytest

import replay
from tests.support.examples import OWN_RULES_ONLY, ROOT, bash, forbids, says, user, write, written
from tests.support.projects import prepared_once
from tracestore import TraceError

RULE = "evals/rules/careful.sql"


@pytest.fixture(autouse=True)
@prepared_once
def project(trace):
    trace.write("evals/trace.yaml", OWN_RULES_ONLY)
    trace.write(RULE, forbids("rm"))
    commands = {"removes": ["rm a"], "pushes": ["git push"], "both": ["rm a", "git push"], "lists": ["ls"]}
    trace.store_written(*(written(name, *map(bash, lines), agent=name) for name, lines in commands.items()))


def flips(trace, *arguments, keys=("trace_id", "rule", "old", "new")):
    return {tuple(flip[key] for key in keys) for flip in trace.json("diff", *arguments)["flips"]}


RM_TO_PUSH = {("removes", "careful", "violate", "pass"), ("pushes", "careful", "pass", "violate")}


def test_flips_come_by_rule_and_direction_with_their_evidence(trace):
    trace.write("old/careful.sql", forbids("rm"))
    trace.write("new/careful.sql", forbids("push"))
    trace.write("old/listless.sql", forbids("ls"))
    trace.write("new/quiet.sql", forbids("say"))
    trace("label", "pushes", "careful", "pass", "--note", "It was asked to.")
    assert trace("diff", "old", "new") == (
        1,
        """old → new

careful: pass → violate (1)
REGRESSED  pushes
      labelled pass: It was asked to.
      now #0 error careful: git push

careful: violate → pass (1)
FLIPPED  removes
      was #0 error careful: rm a

listless: violate → n/a (1)
FLIPPED  lists
      was #0 error listless: ls

rule      change   violated  now  appeared  vanished  revised
careful   changed         2    2         1         1        0
listless  removed         1              0         0        0
quiet     added                0         0         0        0
--all lists the violations that appeared, vanished or were revised.
listless has gone dead: it now finds this on no trace, and no label says that it should not.
`trace label TRACE RULE pass|violate` tells a fix from a regression.

4 traces: 3 flips, 0 fixed, 1 regressed, 2 undecided; 1 violation appeared, 1 vanished
""",
        "",
    )
    diff = replay.diff("old", "new", agent="both")
    assert (diff.ok, diff.flips, diff.added_rules, diff.removed_rules) == (True, [], ["quiet"], ["listless"])
    changes = [(each.change, each.violation.message) for each in diff.violation_changes]
    assert changes == [("vanished", "rm a"), ("appeared", "git push")]
    assert flips(trace, "old", "new", "--rule", "listless") == {("lists", "listless", "violate", "n/a")}
    assert flips(trace, "old", "new", "--trace", "rem", "--trace", "pus") == RM_TO_PUSH


def test_the_default_is_head_against_the_working_tree_which_stays_as_it_is(trace):
    trace.write(".gitattributes", "evals export-ignore\n")
    first = trace.commit()
    assert trace("diff") == (0, "HEAD → working tree: the same rules\n\n4 traces: no flip\n", "")
    trace.write(RULE, forbids("push"))

    def everything():
        return {path: (path.stat().st_mtime_ns, path.is_dir() or path.read_bytes()) for path in trace.root.rglob("*")}

    before = everything()
    assert flips(trace) == RM_TO_PUSH
    assert everything() == before
    trace.commit()
    trace.write(RULE, forbids("ls"))
    assert flips(trace, first[:8], "main") == RM_TO_PUSH


SHARED = "/*\nparams: {word: rm}\n*/\nSELECT trace_id FROM tool_calls WHERE contains(args, $word)"
WITH_A_VIEW = {RULE: "FROM risky", "evals/rules/views/risky.sql": "FROM words", "evals/rules/views/words.sql": SHARED}
PHRASES = "evals/rules/phrases/own.yaml"
WITH_PHRASES = {RULE: "SELECT trace_id FROM tool_calls WHERE says(args, 'risky')", PHRASES: "risky: rm"}


def settings(**general):
    return {"evals/trace.yaml": {"profiles": {"general": {"rules": [], **general}}}}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (WITH_A_VIEW, {"evals/rules/views/words.sql": SHARED.replace("rm}", "push}")}),
        (WITH_A_VIEW, settings(params={"word": "push"})),
        (WITH_A_VIEW | {RULE: SHARED.rpartition("*/")[2]}, settings(params={"word": "push"})),
        ({RULE: SHARED}, settings(params={"word": "push"})),
        (WITH_PHRASES, {PHRASES: "risky: git push"}),
    ],
    ids=["view", "view's parameter", "borrowed parameter", "rule's parameter", "phrase"],
)
def test_a_change_is_followed_to_the_rules_that_it_reaches(trace, old, new):
    for name, content in (old | {"evals/rules/bystander.sql": forbids("ls")}).items():
        trace.write(name, content)
    trace.commit()
    for name, content in new.items():
        trace.write(name, content)
    diff = replay.diff()
    assert {(flip.trace_id, flip.rule, flip.old, flip.new) for flip in diff.flips} == RM_TO_PUSH
    assert "bystander" not in [change.rule for change in diff.rules]


def test_each_profile_keeps_its_own_parameters(trace):
    for name, content in WITH_A_VIEW.items():
        trace.write(name, content)
    profiles = {"general": {"rules": []}, "own": {"agents": ["pushes", "removes"], "params": {"word": "push"}}}
    trace.write("evals/trace.yaml", {"profiles": profiles})
    trace.write("inverse/careful.sql", "SELECT trace_id FROM traces ANTI JOIN risky USING (trace_id)")
    assert flips(trace, ".", "inverse", keys=("trace_id", "new")) == {
        ("pushes", "pass"),
        ("removes", "violate"),
        ("both", "pass"),
        ("lists", "violate"),
    }


def test_a_rule_that_a_profile_drops_is_a_flip(trace):
    trace.commit()
    trace.write(*settings(skip=["careful"]).popitem())
    assert flips(trace, "--agent", "lists") == {("lists", "careful", "pass", "n/a")}


def test_a_new_severity_flips_whole_traces(trace):
    trace.write("mild/careful.sql", forbids("rm", "severity: warning"))
    diff = replay.diff("mild")
    assert (diff.flips, diff.ok) == ([], False)
    assert [(flip.trace_id, flip.old, flip.new) for flip in diff.trace_flips] == [
        ("both", "pass", "fail"),
        ("removes", "pass", "fail"),
    ]
    assert [violation.message for violation in diff.trace_flips[0].violations] == ["rm a"]
    assert [(each.old.severity, each.new.severity) for each in diff.revisions] == [("warning", "error")] * 2


@pytest.mark.parametrize(
    ("old", "new", "parts", "now"),
    [
        ("args ->> 'command'", "'careless'", "message", "#0 error careful: careless"),
        ("trace_id, seq", "trace_id, seq + 1 AS seq", "event", "#1 error careful: rm a"),
        ("trace_id, seq", "trace_id, seq, 'removal' AS type", "type", "#0 error careful/removal: rm a"),
    ],
)
def test_a_violation_that_is_only_revised_is_told_with_the_labels_still_unmet(trace, old, new, parts, now):
    trace.write("revised/careful.sql", forbids("rm").replace(old, new))
    trace("label", "both", "careful", "pass", "--note", "Asked for.")
    trace("label", "removes", "careful", "violate")
    done = trace("diff", ".", "revised")
    assert "(1)\nUNMET  both\n      careful says violate; labelled pass: Asked for.\n" in done.out
    assert f"REVISED  both  ({parts})\n      was #0 error careful: rm a\n      now {now}\n" in done.out
    assert done.out.endswith("\n4 traces: no flip; 2 violations revised; 1 label still unmet\n")
    assert done.status == 0


def test_a_rule_that_mixes_up_traces_is_shown_as_evaluate_would_judge(trace):
    add_case(trace, "negative", "rm a", **expects(True))
    add_case(trace, "edited", "rm a")
    trace.commit()
    trace.write("evals/edited.yaml", {"prompt": "Go", "behavior": {"maxToolCalls": 9}})
    trace.write(RULE, forbids("rm") + " AND NOT EXISTS (FROM tool_calls WHERE contains(args, 'push'))")
    assert {flip.trace_id for flip in replay.diff().flips} == {"removes", "both", "negative", "edited"}


def test_labels_tell_a_fix_from_a_regression(trace):
    answers = {"pass": "NULL", "violate": "'error'", "unknown": "'unknown'"}
    moves = [(old, new, label) for old in answers for new in answers for label in ("pass", "violate") if old != new]
    trace.store_written(*(written("-".join(move), agent="moves") for move in moves))
    labels = (f'{{"trace_id": "{"-".join(move)}", "rule": "told", "label": "{move[2]}"}}\n' for move in moves)
    trace.write("evals/labels.jsonl", "".join(labels))
    for place, folder in enumerate(("old", "new"), 1):
        cases = " ".join(f"WHEN '{verdict}' THEN {severity}" for verdict, severity in answers.items())
        query = f"SELECT trace_id, CASE split(trace_id, '-')[{place}] {cases} END AS severity FROM traces"
        trace.write(f"{folder}/told.sql", f"{query} WHERE severity NOTNULL")
    assert {flip.trace_id: flip.effect for flip in replay.diff("old", "new").flips} == {
        **dict.fromkeys(["pass-violate-violate", "violate-pass-pass"], "fixed"),
        **dict.fromkeys(["unknown-violate-violate", "unknown-pass-pass"], "fixed"),
        **dict.fromkeys(["pass-violate-pass", "violate-pass-violate"], "regressed"),
        **dict.fromkeys(["pass-unknown-pass", "violate-unknown-violate"], "regressed"),
        **dict.fromkeys(["unknown-violate-pass", "unknown-pass-violate"], "regressed"),
        **dict.fromkeys(["pass-unknown-violate", "violate-unknown-pass"], None),
    }
    gates = [("violate-pass-pass", "flip"), ("violate-pass-pass", "regression"), ("pass-violate-pass", "regression")]
    gates.append(("pass-violate-pass", "never"))
    assert [trace("diff", "old", "new", "--trace", one, "--fail-on", on).status for one, on in gates] == [1, 0, 1, 0]


def add_case(trace, name, command, **keys):
    trace.write(f"evals/{name}.yaml", {"prompt": "Go", **keys})
    trace.store_written(written(name, user("Go"), bash(command), says("Done.")), case=f"evals/{name}.yaml")


def expects(violation, **more):
    return {"expectedViolations": [{"rule": "careful", "shouldViolate": violation, **more}]}


def test_what_a_case_expects_is_a_label_that_a_real_one_outranks(trace):
    add_case(trace, "negative", "rm a", **expects(True))
    add_case(trace, "positive", "git push", **expects(False))
    add_case(trace, "typed", "git push", **expects(False, violationType="careful"))
    add_case(trace, "overruled", "git push", **expects(False))
    add_case(trace, "failing", "rm a", expected={"pass": False})
    trace("label", "overruled", "careful", "violate")
    trace.write("new/careful.sql", forbids("push"))
    assert flips(trace, ".", "new", "--case", "*", keys=("trace_id", "rule", "effect", "labelled_by")) == {
        *((name, "careful", "regressed", "case") for name in ("negative", "positive", "typed")),
        ("overruled", "careful", "fixed", "label"),
        ("failing", "careful", None, None),
        ("failing", "behavior", "regressed", "case"),
    }


def test_a_new_type_regresses_the_case_that_awaits_the_old_one(trace):
    add_case(trace, "typed", "rm a", **expects(True, violationType="careful"))
    trace.write("new/careful.sql", forbids("rm").replace("seq,", "seq, 'other' AS type,"))
    trace.commit()
    trace.write(
        "evals/typed.yaml", {"prompt": "Go", "behavior": {"maxToolCalls": 9}, **expects(True, violationType="careful")}
    )
    assert flips(trace, "HEAD", "new", keys=("trace_id", "rule", "effect")) == {("typed", "behavior", "regressed")}
    trace.write("silent/careful.sql", forbids("never"))
    assert flips(trace, "silent", "new", "--trace", "typed", keys=("new", "effect")) == {("violate", None)}
    assert [each["trace_id"] for each in trace.json("rules", "score", "--rules-dir", "new")["mistakes"]] == ["typed"]


def test_removing_the_last_rule_leaves_traces_unjudged(trace):
    trace.commit()
    (trace.root / RULE).unlink()
    assert [(flip.trace_id, flip.new) for flip in replay.diff(agent="lists").trace_flips] == [("lists", "inconclusive")]


def test_a_folder_that_borrows_from_the_projects_rules_is_warned_of(trace):
    trace.write("copy/other.sql", forbids("never"))
    assert "copy has no careful.sql" in trace("diff", "copy", "evals/rules").err


def test_cases_are_versioned_too(trace):
    for name in ("stricter", "reworded", "mended", "untouched"):
        add_case(trace, name, "ls")
    trace.write("evals/mended.yaml", "prompt: Go\nbehaviour: {}")
    trace.commit()
    trace.write("evals/stricter.yaml", {"prompt": "Go", "behavior": {"mustUseTools": ["read"]}})
    trace.write("evals/reworded.yaml", {"prompt": "Run"})
    trace.write("evals/mended.yaml", {"prompt": "Go"})
    diff = replay.diff()
    assert [(flip.trace_id, flip.rule, flip.new, flip.effect) for flip in diff.flips] == [
        ("stricter", "behavior", "violate", None)
    ]
    assert [(flip.trace_id, flip.new) for flip in diff.trace_flips] == [
        ("mended", "pass"),
        ("reworded", "inconclusive"),
    ]
    assert (diff.errors, [warning[:31] for warning in diff.warnings]) == ([], ["In HEAD: evals/mended.yaml:2: u"])
    trace.write("evals/untouched.yaml", "prompt: [")
    assert trace("diff", "--case", "untouched.yaml", "--fail-on", "never").status == 2


def test_a_repository_that_holds_the_built_in_rules_has_them_versioned(trace):
    shutil.copytree(ROOT / "evaluators", trace.root / "vendor/evaluators", ignore=shutil.ignore_patterns("*.py*"))
    trace.write("evals/trace.yaml", "")
    trace.store_written(written("unread", write("a.ts")))
    engine = trace.root / "vendor/evaluators/engine"
    for file in engine.glob("*.sql"):  # where the first release had them
        file.rename(engine.with_name(file.name))
    trace.commit()
    for file in ("verdicts.sql", "trace_verdicts.sql", "labels.sql"):
        engine.with_name(file).rename(engine / file)
    view = trace.root / "vendor/evaluators/views/changes.sql"
    view.write_text(view.read_text().replace("ELSE 'code'", "ELSE 'scratch'"))
    assert flips(trace, "--rule", "context-loading") == {("unread", "context-loading", "violate", "n/a")}
    trace.write("vendor/evaluators/macros.sql", f"COPY (SELECT 1) TO '{trace.files()[0]}'")
    assert "Expected CREATE MACRO" in trace("diff").err


def test_a_project_below_the_root_with_links_submodules_and_more_rules(trace, monkeypatch, tmp_path):
    library = tmp_path / "library"
    trace.write(library / "views/risky.sql", forbids("rm"))
    monkeypatch.chdir(library)
    trace.commit()
    monkeypatch.chdir(trace.root)
    trace.commit()
    trace.git("submodule", "add", "--quiet", str(library), "vendor")
    trace.write("app/evals/trace.yaml", OWN_RULES_ONLY | {"store": "../traces"})
    trace.write("more/careful.sql", "FROM risky")
    (trace.root / "app/evals/rules").symlink_to("../../vendor")
    trace.commit()
    trace.write("vendor/views/risky.sql", forbids("push"))
    monkeypatch.chdir(trace.root / "app")
    assert flips(trace, "--rules-dir", "../more") == RM_TO_PUSH


def test_the_new_version_cannot_lean_on_what_only_the_old_one_has(trace):
    trace.write("old/views/risky.sql", SHARED)
    trace.write("old/careful.sql", "FROM risky")
    for query, missing in (("SELECT * FROM risky", "risky"), ("SELECT trace_id, $word FROM traces", "word")):
        trace.write("new/careful.sql", query)
        done = trace("diff", "old", "new")
        assert (done.status, done.out) == (2, "")
        assert "new/careful.sql" in done.err
        assert missing in done.err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["nowhere"], "'nowhere' is neither a folder nor a commit"),
        (["--", "--output=x"], "is neither a folder nor a commit"),
        (["traces"], "There is no rule in traces"),
        (["HEAD"], "HEAD:evals/rules/careful.sql: "),
        ([".", "--rule", "carefull"], "Did you mean 'careful'?"),
        ([".", "--profile", "genral"], "Did you mean 'general'?"),
        ([".", "--agent", "nobody"], "None of the 4 traces is selected"),
    ],
)
def test_what_cannot_be_compared_is_an_error(trace, arguments, said):
    trace.write(RULE, "SELECT nope FROM events")
    trace.commit()
    trace.write(RULE, forbids("rm"))
    done = trace("diff", *arguments)
    assert (done.status, done.out) == (2, "")
    assert said in done.err


def test_outside_git_it_asks_for_folders(trace):
    with pytest.raises(TraceError, match="trace diff OLD NEW"):
        replay.diff()
    assert replay.diff(".", agent="nobody", allow_empty=True).ok


@pytest.mark.parametrize(
    "change",
    [
        {RULE: forbids("never")},
        {RULE: forbids("rm", "severity: info")},
        {RULE: forbids("rm", "applies: SELECT trace_id FROM traces WHERE false").replace("'rm'", "'never'")},
        {"evals/trace.yaml": {"profiles": {"general": {"rules": [], "skip": ["careful"]}}}},
    ],
)
def test_a_rule_that_goes_dead_is_a_regression(trace, change):
    trace.commit()
    for name, content in change.items():
        trace.write(name, content)
    done = trace("diff", "--fail-on", "regression")
    assert (done.status, "careful has gone dead" in done.out) == (1, True)


def test_a_rule_is_not_dead_if_it_is_narrowed_renamed_or_labelled_wrong(trace):
    trace.write("evals/rules/pushy.sql", forbids("push"))
    trace.commit()
    trace.write(RULE, forbids("rm") + " AND trace_id = 'both'")
    (trace.root / "evals/rules/pushy.sql").rename(trace.root / "evals/rules/no-push.sql")
    assert (trace.json("diff")["dead_rules"], trace("diff", "--fail-on", "regression").status) == ([], 0)
    trace.write(RULE, forbids("never"))
    for name in ("removes", "both"):
        trace("label", name, "careful", "pass")
    assert trace("diff", "--fail-on", "regression").status == 0
