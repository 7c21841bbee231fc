"""The docs are current, and their examples work."""

import re
import shlex
import subprocess
import sys

import accuracy
import duckdb
import make_docs
import pytest
import yaml

import replay
import tracestore
from tests.support.examples import OWN_RULES_ONLY, ROOT, bash, forbids, says, user, written
from tracestore.cases.loader import CaseLoader
from tracestore.cases.script import load_script
from tracestore.config.project import Project

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"`[^`\n]+`", "code", page.read_text())


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.MULTILINE | re.DOTALL)
    assert found
    return found


@pytest.mark.parametrize("name", make_docs.PAGES)
def test_generated_pages_are_current(name):
    assert (ROOT / "docs" / name).read_text() == make_docs.PAGES[name](), "run `make docs`"


def test_the_stated_accuracy_is_current():
    assert accuracy.table() in (ROOT / "docs/accuracy.md").read_text(), "copy in what `make accuracy` prints"


def test_the_public_names_are_documented():
    page = (ROOT / "docs/python.md").read_text()
    assert [name for name in (*tracestore.__all__, *replay.__all__) if not re.search(rf"`(\w+\.)?{name}\b", page)] == []


def test_links_lead_somewhere_and_every_page_is_listed():
    targets = {
        page: {page.parent / link for link in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", prose(page))} for page in PAGES
    }
    assert [link for links in targets.values() for link in links if not link.exists()] == []
    assert targets[PAGES[0]] >= set(PAGES[1:])


def test_the_readme_shows_what_its_commands_print(trace, monkeypatch):
    monkeypatch.chdir(ROOT)
    examples = re.findall(r"^\$ trace (.*)\n((?:(?!\$ |```).*\n)*)", PAGES[0].read_text(), re.MULTILINE)
    assert examples
    for command, shown in examples:
        # Ids change with each `make traces`.
        done = trace(*shlex.split(command))
        assert re.sub(r"ses_\w+", "ses_…", done.out).strip() == shown.strip()
        assert done.status == ("FAIL" in shown)


def test_the_example_rule_catches_the_example_trace(trace):
    trace.write("evals/rules/no-force-push.sql", *blocks("rules.md", "sql"))
    trace("import", trace.write("example.yaml", *blocks("formats.md", "yaml")))
    trace.add(written("gentle", bash("git push"), agent="releaser"), written("quiet", agent="releaser"))

    def verdicts():
        return {name: result["rules"].get("no-force-push") for name, result in trace.results().items()}

    assert verdicts() == {"pushed-by-force": "violate", "gentle": "pass", "quiet": "n/a"}
    settings, examples = blocks("rules.md", "yaml")
    trace.write("evals/rules/no-force-push.yaml", examples)
    assert trace("rules", "test", "no-force-push").out.endswith("2 right, 0 wrong\n")
    trace.write("evals/trace.yaml", settings)
    assert verdicts() == {"pushed-by-force": None, "gentle": "pass", "quiet": "n/a"}


def test_the_example_settings_case_and_script_load(trace):
    trace.write("evals/trace.yaml", *blocks("settings.md", "yaml"))
    assert "1 secret redacted" in trace.add(written("t", bash("echo ACME-12345678"))).out
    trace.write("evals/case.yaml", blocks("cases.md", "yaml")[0])
    trace.write("evals/several.yaml", blocks("cases.md", "yaml")[1])
    trace.write(
        "evals/more.yaml", "prompt: Go\n" + blocks("expectations.md", "yaml")[0] + blocks("recording.md", "yaml")[0]
    )
    assert trace("validate", "--strict").status == 0
    trace.write("case.script.yaml", blocks("recording.md", "yaml")[-1])
    project = Project.find()
    entry = CaseLoader(project).case(trace.write("case.yaml", "prompt: Go"))
    assert len(load_script(entry, project).turns[0].replies) == 4


def test_the_example_approval_settings_work(trace):
    asked = [user("Los"), says("Soll ich es schreiben?")]
    answers = {"yes": "Ja, gern.", "no": "Ja, aber noch nicht."}
    trace.add(*(written(k, *asked, user(v), bash("make"), blind_spots=["permissions"]) for k, v in answers.items()))
    trace.add(written("unasked", bash("make"), blind_spots=["permissions"]))
    trace.write("evals/trace.yaml", "\n".join(blocks("approval.md", "yaml")))
    verdicts = {name: result["rules"]["approval-gate"] for name, result in trace.results().items()}
    assert verdicts == {"yes": "pass", "no": "violate", "unasked": "violate"}


def test_the_example_queries_and_program_run(trace, monkeypatch):
    monkeypatch.chdir(ROOT)
    failures, costs, shares = (trace.json("sql", sql) for sql in blocks("querying.md", "sql"))
    assert ([row["program"] for row in failures], len(costs)) == (
        ["node"],
        len(trace.rows("SELECT DISTINCT case_path FROM traces")),
    )
    assert 0 < shares[0]["share"] < 1
    assert {row["stance"] for row in trace.json("sql", *blocks("approval.md", "sql"))} >= {"grant", "refusal", "task"}
    program = {}
    exec(blocks("python.md", "python")[0], program)
    with duckdb.connect() as plain:
        assert dict(plain.execute(*blocks("store.md", "sql")).fetchall())["read"] == program["reads"] > 0


def test_the_pytest_example_passes(tmp_path):
    (file := tmp_path / "test_example.py").write_text(blocks("python.md", "python")[1])
    command = [sys.executable, "-m", "pytest", "--quiet", "-p", "no:cacheprovider", file]
    assert "6 passed" in subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout


def test_the_actions_job_passes_a_fix_and_stops_a_regression(trace):
    [job] = yaml.safe_load(*blocks("ci.md", "yaml"))["jobs"].values()
    commands = [line for step in job["steps"] for line in step.get("run", "").splitlines() if line.startswith("trace")]
    trace.write("evals/trace.yaml", OWN_RULES_ONLY)
    trace.write("evals/rules/careful.sql", forbids("rm"))
    trace.write("evals/case.yaml", {"prompt": "Go", "behavior": {"mustUseTools": "bash"}})
    trace.add(written("alarm", bash("format")), written("true", bash("rm a")))
    trace.write("evals/labels.jsonl", '{"trace_id": "true", "rule": "careful", "label": "violate"}')
    trace.git("update-ref", "refs/remotes/origin/main", trace.commit())

    def statuses(word):
        trace.write("evals/rules/careful.sql", forbids(word))
        lines = (
            line.replace("$GITHUB_BASE_REF", "main").replace("$GITHUB_STEP_SUMMARY", "summary") for line in commands
        )
        return [trace(*shlex.split(line)[1:]).status for line in lines]

    trace.write("evals/rules/careful.sql", forbids("rm "))
    trace("evaluate", "--baseline", "evals/baseline.json", "--update-baseline")
    assert statuses("rm ") == [0, 0, 0, 0]
    assert statuses("never") == [0, 0, 1, 1]
    assert "**regressed**" in (trace.root / "summary").read_text()
