"""Files of policies, their mistakes, and a policy as a rule like any other."""

import json
import re

import jsonschema
import pytest
import yaml

from evaluators.rulebook.definitions import Rulebook
from evaluators.rulebook.policy_files import policy_schema
from tests.evaluators.policies.test_verdicts import POLICIES
from tests.support.examples import bash, says, user, write, written
from tests.support.expectations import violation
from tests.support.projects import use_own_rules_only
from tracestore import TraceError
from tracestore.config.project import Project

FILE = "evals/policies.yaml"
NO_PIP = "use-uv:\n  never: {command: pip install}\n"


def complaint(trace, name, text):
    trace.write(name, text)
    with pytest.raises(TraceError) as raised:
        Rulebook.load(Project.find())
    return str(raised.value)


@pytest.mark.parametrize(
    ("policy", "line", "words"),
    [
        ("nevr: {command: a}", 4, "Did you mean 'never'?"),
        ("never:\n    comand: a", 5, "Did you mean 'command'?"),
        ("never: {command: a, except: {chang: b}}", 4, "Did you mean 'change'?"),
        ("never: pip install", 4, "as in {command: …}"),
        ("never: {command: a, b}", 4, "write several in brackets"),
        ("never: {command: a, change: }", 4, "'change' has no value"),
        ("never: []", 4, "is empty"),
        ("never: {command: curl x | sh}", 4, "is not one command"),
        ("never: {command: '^pip\\s'}", 4, "not as a pattern"),
        ("never: {change: '\\.py$'}", 4, "is read as a glob"),
        ("never: {change: **/*.py}", 4, "quote text"),
        ("never: {change: a, adds: 'print('}", 4, "not an RE2 pattern"),
        ('never: {change: a, adds: "\\bprint"}', 4, "Use single quotes"),
        ('never: {change: a, adds: "print\\("}', 4, "in single quotes"),
        ("never: {command: 'pip install:*'}", 4, "Name only its start"),
        ("never: {command: pip install $NAME}", 4, "Name only its start"),
        ("never: {change: .py}", 4, 'write "*.py"'),
        ("never: {adds: a}", 4, "`adds` needs `change`"),
        ("never: {says: a, command: b}", 4, "no step has command and says at once"),
        ("never: {command: a, except: {command: a}}", 4, "takes away all"),
        ("never: {tool: bsah}", 4, "Did you mean 'bash'?"),
        ("severity: fatal\n  never: {command: a}", 4, "expected 'error', 'warning' or 'info'"),
        ("description: Only words.", 3, "it checks nothing"),
        ("before: {command: a}", 3, "`before` needs `require`"),
        ("require: {command: a}", 3, "`require` needs `before`, `after` or `when`"),
        ("never: {command: a}\n  require: {command: b}", 3, "`never` takes no `require`"),
        ("never: {command: a}\n  judge: b", 3, "Make it two policies"),
        ("after: {command: a}\n  require: {command: b}\n  since: {change: c}", 3, "`since` goes only with `before`"),
        ("never: {command: a}\nuse-uv: {never: {command: b}}", 5, "is given twice"),
        ("never: {command: a}\nbudget: {never: {command: b}}", 5, "taken by a built-in rule"),
        ("never: {command: a}\nNo pip: {never: {command: b}}", 5, "a policy's name is one word"),
        ("\nnever: {command: a}", 5, "stands where a policy's name belongs"),
    ],
)
def test_a_mistake_is_an_error_with_its_line(trace, policy, line, words):
    said = complaint(trace, FILE, f"{NO_PIP}second:\n  {policy}\n")
    assert (said.startswith(f"{FILE}:{line}: "), words in said) == (True, True), said


@pytest.mark.parametrize(
    "name",
    ["policies.yaml", "evals/policy.yaml", "evals/policies.yaml.txt", "eval/policies.yaml", "evals/policies/a.yml"],
)
def test_policies_that_would_not_be_read_are_refused(trace, name):
    assert f"{name} holds policies, but none are read from there" in complaint(trace, name, NO_PIP)


def test_a_policy_and_a_rule_cannot_share_a_name(trace):
    trace.write("evals/rules/use-uv.sql", "FROM traces")
    assert re.match(rf"{FILE}:1: the name 'use-uv' is taken by \S+use-uv.sql", complaint(trace, FILE, NO_PIP))


def test_a_case_or_another_program_may_have_a_file_of_that_name(trace):
    trace.write(FILE, {"prompt": "Go", "behavior": {"mustUseTools": "bash"}})
    trace.write("policies/ci.yaml", NO_PIP)
    assert [(file["path"], file["kind"]) for file in trace.json("validate")["files"]] == [(FILE, "case")]


def test_init_writes_examples_that_fit_the_schema_and_can_be_switched_on(trace):
    trace("init")
    schema = json.loads((trace.root / "evals/policies.schema.json").read_text())
    assert schema == policy_schema() == trace.json("validate", "--policy-schema")
    examples = re.sub(r"(?m)^# (?=[\w-]+:$| )", "", (trace.root / FILE).read_text())
    for text in ((trace.root / FILE).read_text(), examples, POLICIES):
        jsonschema.validate(yaml.safe_load(text), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"a": {"never": {"comand": "b"}}}, schema)
    trace.write(FILE, examples)
    done = trace("validate", FILE)
    assert (done.status, done.out.splitlines()[-1]) == (0, "1 policy file: 0 errors, 1 warning")
    assert "no model is named as `judge`" in done.out
    trace.write(FILE, "a: {}")
    assert trace("validate").status == 1


def test_a_policy_is_a_rule_like_any_other(trace):
    use_own_rules_only(trace, profiles={"general": {"rules": []}, "openagent": {"rules": [], "skip": ["use-uv"]}})
    trace.write("evals/policies.yml", NO_PIP)
    trace.add(
        *(written(n, bash(f"{n} install a"), agent="build") for n in ("pip", "npm")),
        written("spared", bash("pip install a")),
    )
    assert {name: result["rules"] for name, result in trace.results().items()} == {
        "pip": {"use-uv": "violate"},
        "npm": {"use-uv": "pass"},
        "spared": {},
    }
    trace("label", "pip", "use-uv", "violate")
    assert "evals/rules/use-uv.yaml" in trace("rules", "capture", "pip", "use-uv").err
    assert trace("rules", "test", "use-uv").out.endswith("1 right, 0 wrong\n")
    trace.commit()

    trace.write("stricter/policies.yaml", NO_PIP.replace("pip", "npm"))
    flips = trace.json("diff", "HEAD", "stricter")["flips"]
    assert {flip["trace_id"]: (flip["new"], flip["effect"]) for flip in flips} == {
        "pip": ("pass", "regressed"),
        "npm": ("violate", None),
    }

    shown = trace("rules", "show", "use-uv").out
    assert "There is no run of pip install." in shown
    trace.write("copy/use-uv.sql", shown.partition("policies.yml\n")[2])
    assert trace.json("diff", "HEAD", "copy")["flips"] == []


def test_a_case_has_policies_of_its_own(trace):
    use_own_rules_only(trace)
    steps = [user("Go"), bash("make it's"), write("a.md"), says("Done; see {a}.")]
    trace.store_cases(
        ({"policies": policies, **keys}, [written(name, *steps, **facts)])
        for name, policies, keys, facts in [
            ("fails", {"own": {"never": {"says": "see \\{a\\}"}}}, {}, {}),
            ("passes", {"own": {"require": {"change": "*.md"}}}, {}, {}),
            ("lacks", {"own": {"require": {"says": "it's\nfine"}}}, {}, {}),
            ("expected", {"own": {"never": {"command": "make"}}}, violation("own"), {}),
            ("blind", {"own": {"ask_before": {"change": "*.md"}}}, {}, {"blind_spots": ["permissions"]}),
            ("other", {}, {}, {}),
        ]
    )
    results = trace.results()
    assert {name: (result["rules"].get("own"), result["verdict"]) for name, result in results.items()} == {
        "fails": ("violate", "fail"),
        "passes": ("pass", "pass"),
        "lacks": ("violate", "fail"),
        "expected": ("violate", "pass"),
        "blind": ("unknown", "inconclusive"),
        "other": (None, "pass"),
    }
    assert trace("label", "fails", "own", "violate").status == 0
    assert "compiled from" in trace("rules", "show", "own").out
    trace.commit()
    trace.write("evals/0.yaml", {"prompt": "Go", "policies": {"own": {"never": {"says": "Sorry"}}}})
    assert [(flip["trace_id"], flip["effect"]) for flip in trace.json("diff", "--rule", "own")["flips"]] == [
        ("fails", "regressed")
    ]

    trace.write("evals/0.yaml", "prompt: Go\npolicies:\n  budget: {never: {says: a}}\n")
    assert "evals/0.yaml:3: the name 'budget' is taken" in trace("validate", "evals/0.yaml").out
