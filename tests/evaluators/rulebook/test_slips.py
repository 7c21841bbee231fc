"""What a user writes in rules, profiles and cases is used, or refused by name."""

import shutil

import pytest

from evaluators.rulebook.definitions import BUILT_IN, Rulebook
from evaluators.rulebook.evaluators import Evaluators
from tests.support.examples import NO_BASH, OWN_RULES_ONLY, bash, call, written
from tests.support.expectations import behavior, violation
from tracestore.config.project import Project
from tracestore.errors import InputError

SETTINGS = "evals/trace.yaml"
RULE = "evals/rules/r.sql"


def load(trace, files, **options):
    for name, content in files.items():
        trace.write(name, content)
    project = Project.find()
    cases = [name for name in files if name.endswith("case.yaml")]
    return Evaluators.load(project, Rulebook.load(project), cases, **options)


def profiles(**named):
    return {SETTINGS: {"profiles": named}}


def where(condition):
    return {RULE: f"SELECT trace_id FROM events WHERE {condition}"}


def test_rules_views_phrases_and_examples_are_found_at_any_depth(trace):
    names = ["a/b/deep.SQL", "a/Views/more/Changes.sql", "_archive/deep.sql", "old.sql.bak", "README.md"]
    files = dict.fromkeys(names, NO_BASH) | {"a/phrases/b/own.yml": "greeting: hello", "tests/deep.yml": "- steps:"}
    rulebook = load(trace, {f"evals/rules/{name}": text for name, text in files.items()}).rulebook
    assert rulebook.rules.keys() - rulebook.built_in == {"deep"}
    assert rulebook.views["changes"].path.name == "Changes.sql"
    assert "greeting" in rulebook.phrasebook.kinds
    assert rulebook.examples[-1].name == "deep.yml"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({RULE: NO_BASH, "evals/rules/a/r.sql": NO_BASH}, "have the one name 'r'"),
        ({"evals/rule/r.sql": NO_BASH}, "evals/rule/r.sql looks like part of a rule"),
        ({"eval/rules/a/r.sql": NO_BASH}, "Move it to evals/rules/,"),
        ({"evals/r.sql": NO_BASH}, "Move it to evals/rules/,"),
        ({RULE: NO_BASH, "evals/r.yml": "- steps: []"}, "evals/r.yml looks like part of a rule"),
        ({"evals/phrases.yaml": "refusal: nein"}, "Move it to evals/rules/phrases/"),
        ({"evals/views/v.sql": NO_BASH}, "Move it to evals/rules/views/"),
        ({"evals/phrases/p.yaml": "refusal: nein"}, "Move it to evals/rules/phrases/"),
        ({"evals/rules/r.sql.txt": NO_BASH}, "Rename it to end in .sql"),
        ({"evals/rules/r.slq": NO_BASH}, "Rename it to end in .sql"),
        ({"evals/rules/r": NO_BASH}, "Rename it to end in .sql"),
        ({"evals/rules/r.yaml": "query: SELECT 1"}, "holds no example of a rule"),
        ({"evals/rules/view/changes.sql": NO_BASH}, "Rename the folder to 'views'"),
        ({"evals/rules/views/chnages.sql": NO_BASH}, "call it changes.sql"),
        ({"evals/rules/views/v.sql": "/* needs: subagents */ FROM traces"}, "`needs` has no effect in a view"),
        ({"evals/rules/phrases/p.yaml": "refusl: nein"}, "Did you mean 'refusal'?"),
        (dict.fromkeys(["evals/rules/phrases/a.yaml", "evals/rules/phrases/b.yaml"], "x: y"), "both have the phrases"),
        (where("tool = 'bsah'"), "tool is never 'bsah'.\nDid you mean 'bash'?"),
        (where("events.tool IN ('read', 'WebFetch')"), "Did you mean 'webfetch'?"),
        (where("tool = 'apply_patch'"), "Did you mean 'edit'?"),
        (where("status <> 'eror'"), "Did you mean 'error'?"),
        (profiles(genral={"params": {"max_cost": 1}}), "judges nobody.\nDid you mean 'general'?"),
        (where("author = 'user'"), "Did you mean 'human'?"),
        (profiles(p={"agents": "a", "skip": "budget"}), "does not start from 'general'"),
        (profiles(strict={"rules": "budget"}), "write `agents: []`"),
        (profiles(p={"agents": "*"}), "which is no agent's name"),
        (profiles(p={"agents": "a"}, q={"agents": "A"}), "whom profile 'p' judges"),
        (profiles(p={"agents": "releser"}) | {".opencode/agent/releaser.md": ""}, "Did you mean 'releaser'?"),
        (profiles(openagent={"params": {"max_cost": 1}}), "Write `add: [budget]`"),
        (profiles(general={"add": "budget", "skip": "budget"}), "both adds and skips budget"),
        (profiles(general={"params": {"always_loaded": "a.md, b.md"}}), "[a.md, b.md]"),
    ],
)
def test_a_slip_is_refused_by_name(trace, files, message):
    with pytest.raises(InputError) as refusal:
        load(trace, files)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"evals/queries/q.sql": NO_BASH, "evals/rules2/r.sql": NO_BASH, "evals/seed.sql": "SELECT 1"}, {}),
        (where("tool IN ('edit', 'apply_patch', 'refund_order', 'lint') AND native_tool = 'Bash'"), {}),
        (where("tool = 'reads'") | {SETTINGS: {"tools": ["reads"]}}, {}),
        (profiles(strict={"rules": "budget", "agents": []}), {}),
        (profiles(strict={"rules": "budget"}), {"profile": "strict"}),
        (profiles(openagent={"params": {"max_cost": 1}}), {"only": ["budget"]}),
        (profiles(openagent={"params": {"max_cost": 1}}) | {"evals/a.yaml": violation("budget")}, {}),
    ],
)
def test_what_is_meant_is_not_refused(trace, files, options):
    assert "budget" in load(trace, files, **options).profiles["general"].rules


def test_copies_of_the_built_in_files_are_sound(trace):
    for name, place in (("rules", "."), ("views", "views"), ("phrases", "phrases")):
        shutil.copytree(BUILT_IN / name, trace.root / "evals/rules" / place, dirs_exist_ok=True)
    rulebook = load(trace, {}).rulebook
    assert rulebook.comparing > rulebook.built_in


def test_adding_a_rule_to_one_profile_does_not_take_it_from_the_others(trace):
    found = load(trace, profiles(openagent={"add": "r"}) | {RULE: NO_BASH}).profiles
    assert [profile.rules.count("r") for profile in found.values()] == [1, 1]


@pytest.mark.parametrize(
    ("keys", "more", "message"),
    [
        (behavior(mustNotUseTools="bsah"), {}, "case.yaml:3: 'bsah' is no known tool. Did you mean 'bash'?"),
        (behavior(mustNotUseTools="bash, write"), {}, "List names alone"),
        (behavior(forbiddenTools="refund_ordr"), {SETTINGS: {"tools": ["refund_order"]}}, "mean 'refund_order'?"),
        ({"approvalStrategy": {"type": "smart", "config": {"deniedTools": "Wirte"}}}, {}, "Did you mean 'write'?"),
        (violation("budget", False, violationType="over-budget-cots"), {}, "Did you mean 'over-budget-cost'?"),
        (violation("approval-gate", False, violationType="unasked"), {}, "never reports 'unasked'"),
        (violation("r", False, violationType="other"), {RULE: NO_BASH}, "r never reports 'other'"),
        ({}, {"evals/config.yaml": "evaluators: aproval_gate"}, "Did you mean 'approval-gate'?"),
        ({}, {"evals/Configs/confg.yml": "evaluators: budgte"}, "confg.yml:1: there is no rule 'budgte'"),
        ({}, {"evals/config.yaml": "", "evals/config/config.yml": ""}, "are both the config of one folder"),
        (behavior(mustNotUseTools=["refund_order", "lint", "Web-Fetch", "mcp__a__*"]), {}, None),
        (behavior(mustNotUseTools="reads"), {SETTINGS: {"tools": {"reads": None}}}, None),
    ],
)
def test_a_slip_in_a_case_breaks_it(trace, keys, more, message):
    errors = load(trace, {"evals/case.yaml": {"prompt": "Go"} | keys} | more).cases.errors
    assert [message in error for error in errors] == ([True] if message else [])


def test_a_forbidden_tool_is_found_in_any_spelling(trace):
    table = [
        ("web_fetch", "WebFetch", "forbidden-tool-used"),
        ("shell", "Bash", "forbidden-tool-used"),
        ("TodoWrite", "todo_write", "forbidden-tool-used"),
        ("refundOrder", "refund_order", "forbidden-tool-used"),
        ("create_issue", "mcp__linear__create_issue", "forbidden-tool-used"),
        ("mcp__linear", "mcp__linear__create_issue", "forbidden-tool-used"),
        ("github_*", "github_search_code", "forbidden-tool-used"),
        ("refund_ordr", "refund_order", "forbidden-tool-misspelt"),
        ("set_price", "get_price", None),
        ("get_users", "get_user", None),
        ("read", "mcp__docs__read", None),
    ]
    trace.write(SETTINGS, OWN_RULES_ONLY | {"tools": ["get_users"]})
    trace.store_cases((behavior(mustNotUseTools=name), [written(name, call(called))]) for name, called, _ in table)
    found = {name: [each["type"] for each in result["violations"]] for name, result in trace.results().items()}
    assert found == {name: [kind] if kind else [] for name, _, kind in table}


def test_a_profiles_agent_is_checked_against_the_store(trace):
    trace.store_written(written("a", agent="releaser"), written("b"))
    trace.write(SETTINGS, {"profiles": {"p": {"agents": "releser", "rules": []}}})
    done = trace("evaluate", "b")
    assert (done.status, "Did you mean 'releaser'?" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("step", "verdict", "message"),
    [
        (call("bsah"), "pass", "Did you mean 'bash'?"),
        (call("bash", {"comand": "ls"}), "pass", "Did you mean 'command'?"),
        (bash("ls", reply="reject"), "pass", "a call to bash has no 'reply'"),
        (bash("ls"), "violat", "Did you mean 'violate'?"),
    ],
)
def test_a_slip_in_an_example_is_refused_whatever_its_file_is_called(trace, step, verdict, message):
    trace.write(RULE, NO_BASH)
    trace.write("evals/rules/more/any.yml", [written("e", step, expect={"r": verdict})])
    done = trace("rules", "test", "r")
    assert (done.status, message in done.err) == (2, True)


def test_a_diff_needs_each_rules_dir_in_a_version_and_forgives_the_old_ones_slips(trace):
    trace.store_written(written("t", bash("ls")))
    trace.write(SETTINGS, {"profiles": OWN_RULES_ONLY["profiles"] | {"genral": {}}})
    stray = trace.write("evals/r.sql", NO_BASH)
    trace.commit()
    trace.write(SETTINGS, OWN_RULES_ONLY)
    trace.write("more/r.sql", NO_BASH)
    stray.unlink()
    trace.commit()
    assert trace.json("diff", "HEAD~1", "HEAD", "--rules-dir", "more")["summary"]["flips"] == 1
    assert "There is no rule in mroe" in trace("diff", "HEAD~1", "HEAD", "--rules-dir", "mroe").err
    assert "HEAD~1:evals/r.sql looks like part of a rule" in trace("diff", "HEAD", "HEAD~1").err
