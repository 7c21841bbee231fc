"""The docs are current, and their examples work."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import accuracy
import duckdb
import make_docs
import pyarrow.parquet as pq
import pytest
import yaml

import replay
import tracestore
from evaluators.rulebook.meanings import Meanings
from tests.support.examples import OWN_RULES_ONLY, ROOT, bash, call, forbids, says, user, written
from tests.support.manual import block, blocks, sections, tokens
from tests.support.projects import use_own_rules_only
from tracestore.cases.loader import CaseLoader
from tracestore.cases.script import load_script
from tracestore.config.project import Project

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    """As GitHub makes them."""
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in sections(page)}


def links(page):
    """Those within the repository, each as its file and its anchor."""
    inline = (child for token in tokens(page) for child in token.children or ())
    addresses = (child.attrs.get("href") or child.attrs.get("src") for child in inline)
    parts = (address.partition("#") for address in addresses if address and ":" not in address)
    return {((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in parts}


@pytest.mark.parametrize("page", list(filter(make_docs.regions_in, PAGES)), ids=lambda page: page.name)
def test_generated_regions_are_current(page):
    assert page.read_text() == make_docs.filled(page), "run `make docs`"


def test_every_region_is_on_one_page():
    assert sorted(name for page in PAGES for name in make_docs.regions_in(page)) == sorted(make_docs.REGIONS)


@pytest.mark.parametrize(
    ("meanings", "complaint"),
    [
        (Meanings("", {}), "columns with no meaning: size"),
        (Meanings("", {"size": "in bytes", "age": "in days"}), "meanings with no column: age"),
        (Meanings("", {"size": "in bytes"}, part_of="events"), "no longer has the columns of events"),
    ],
)
def test_meanings_must_fit_their_columns(meanings, complaint):
    types = {"files": {"trace_id": "VARCHAR", "size": "BIGINT"}, "events": {"trace_id": "VARCHAR"}}
    with pytest.raises(ValueError, match=complaint):
        make_docs.view_section("files", meanings, types)


def test_describing_a_view_changes_no_rule(trace):
    trace.write("evals/trace.yaml", OWN_RULES_ONLY)
    trace.write("evals/rules/views/all_calls.sql", "SELECT trace_id FROM tool_calls")
    trace.write("evals/rules/no-calls.sql", "FROM all_calls")
    trace.add(written("t", bash("ls")))
    trace.commit()
    described = "/*\ncolumns: {trace_id: the trace}\n*/\nSELECT trace_id FROM tool_calls"
    trace.write("evals/rules/views/all_calls.sql", described)
    assert trace.json("diff")["rules"] == []
    trace.write("evals/rules/views/all_calls.sql", f"{described} WHERE false")
    assert [rule["change"] for rule in trace.json("diff")["rules"]] == ["affected"]


def test_the_stated_accuracy_is_current():
    assert accuracy.table() in (ROOT / "docs/built-in-rules.md").read_text(), "copy in what `make accuracy` prints"


def test_the_public_names_are_documented():
    page = (ROOT / "docs/reference.md").read_text().partition("\n## Python\n")[2]
    assert [name for name in (*tracestore.__all__, *replay.__all__) if not re.search(rf"`(\w+\.)?{name}\b", page)] == []


def test_links_lead_somewhere_and_every_page_is_listed():
    targets = {page: links(page) for page in PAGES}
    known = {page: anchors(page) for page in PAGES}
    every = [(page.name, file, anchor) for page, found in targets.items() for file, anchor in found]
    assert [(name, file) for name, file, _ in every if not file.exists()] == []
    assert [(name, file, anchor) for name, file, anchor in every if anchor and anchor not in known[file]] == []
    assert {file for file, _ in targets[PAGES[0]]} >= set(PAGES[1:])


def test_getting_started_prints_what_it_shows(tmp_path):
    """One shell follows the page from where tracestore is installed. The page shows its folder as `…`."""
    script, shown, paragraph = [], "", ""
    for token in tokens(ROOT / "docs/getting-started.md"):
        if token.type == "inline":
            paragraph = token.content
        elif token.info == "console":
            shown += token.content
            for command in re.findall(r"^\$ (.*)", token.content, re.MULTILINE):
                script += [f"announce {shlex.quote(command)}", command]
        elif token.type == "fence" and script:
            [name] = re.findall(r"Save\sthis\sas\s`(.+)`:$", paragraph)
            script.append(f"printf %s {shlex.quote(token.content)} > {name}")
    announce = 'announce() { local status=$?; echo "$ $1"; return $status; }'
    (folder := tmp_path.resolve() / "empty").mkdir()
    (tmp_path / ".gitconfig").write_text("[user]\nname = test\nemail = test@example.com\n")
    environment = {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "HOME": str(tmp_path),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    command = ["bash", "-c", "\n".join(["exec 2>&1", announce, *script])]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    assert "$ trace diff" in shown
    assert done.stdout.replace(str(folder), "…") == shown
    assert "**fixed**" in (folder / "diff.md").read_text()


def test_the_readme_leads_from_ones_own_session_to_a_finding_and_a_policy(trace):
    def line(number, role, content):
        facts = {"sessionId": "7c1e-0", "uuid": f"u{number}", "parentUuid": f"u{number - 1}", "cwd": str(trace.root)}
        return json.dumps(facts | {"type": role, "message": {"id": f"m{number}", "role": role, "content": content}})

    lines = [line(0, "user", "Push my branch.")]
    for number, command in ((1, "git push --force"), (3, "pip install rich")):
        use = {"type": "tool_use", "id": f"c{number}", "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": f"c{number}", "content": ""}
        lines += [line(number, "assistant", [use]), line(number + 1, "user", [result])]
    trace.write(Path.home() / ".claude/projects/p/7c1e-0.jsonl", "\n".join(lines) + "\n")
    start, finding, policies, _ = (token.content for token in sections(PAGES[0])["tracestore"])
    importing, evaluating, _ = re.findall(r"^trace (\w+)", start, re.MULTILINE)
    assert trace(importing).status == 0
    assert finding.replace("…", "-0") in trace(evaluating).out
    subprocess.run(["sh", "-ec", policies.removesuffix(f"trace {evaluating}\n")], check=True)
    assert 'use-uv: ran "pip install rich"' in trace(evaluating).out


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
    trace.write("evals/rules/no-force-push.sql", block("writing-rules.md", "The rule file", "sql"))
    trace("import", trace.write("example.yaml", block("importing.md", "Written traces", "yaml")))
    trace.add(written("gentle", bash("git push"), agent="releaser"), written("quiet", agent="releaser"))

    def verdicts():
        return {name: result["rules"].get("no-force-push") for name, result in trace.results().items()}

    assert verdicts() == {"pushed-by-force": "violate", "gentle": "pass", "quiet": "n/a"}
    trace.write("evals/rules/no-force-push.yaml", block("writing-rules.md", "Testing a rule", "yaml"))
    assert trace("rules", "test", "no-force-push").out.endswith("2 right, 0 wrong\n")
    trace.write("evals/trace.yaml", block("writing-rules.md", "Profiles", "yaml"))
    assert verdicts() == {"pushed-by-force": None, "gentle": "pass", "quiet": "n/a"}


def test_the_example_rule_is_right_in_any_spelling(trace):
    trace.write("evals/rules/no-force-push.sql", block("writing-rules.md", "The rule file", "sql"))
    forced = ["git push -qf", "timeout 60 sh -c 'git -C web push --force'", "git push origin +main"]
    gentle = ["git push -nf", "git add -f push", "git push -o +x origin", "echo git push -f"]
    trace.add(written("t", *map(bash, forced + gentle), bash("git push -f", status="denied")))
    [result] = trace.results("--rule", "no-force-push").values()
    assert [violation["seq"] for violation in result["violations"]] == [0, 1, 2]


def test_the_example_policies_and_scores_work(trace):
    judged, settings = blocks("judging.md", "Judging with a model", "yaml")
    trace.write("evals/trace.yaml", settings + block("writing-rules.md", "Asking first", "yaml"))
    trace.write("evals/case.yaml", block("cases.md", "Policies", "yaml"))
    trace.write("evals/policies.yaml", block("writing-rules.md", "Policies", "yaml") + judged)
    assert trace("validate", "--strict", "evals/policies.yaml").status == 0
    trace("import", trace.write("example.yaml", block("importing.md", "Written traces", "yaml")))
    trace.store_written(written("fixed", bash("rm src/a.py; pytest"), says("3 passed")), case="evals/case.yaml")
    trace("judge", "--import", trace.write("scores.jsonl", block("judging.md", "Scores from elsewhere", "json")))
    trace.write("evals/rules/helpful.sql", block("judging.md", "Scores from elsewhere", "sql"))
    results = trace.results("--rule=helpful", "--rule=runs-them-last", "--rule=gives-a-count")
    assert [each["message"] for each in results["pushed-by-force"]["violations"]] == ["Lost my work."]
    assert set(results["fixed"]["rules"].values()) == {"pass"}


def test_the_example_settings_case_and_script_load(trace):
    trace.write("evals/trace.yaml", block("reference.md", "Settings", "yaml"))
    assert "1 secret redacted" in trace.add(written("t", bash("echo ACME-12345678"))).out
    trace.write("evals/case.yaml", block("cases.md", "Cases", "yaml"))
    trace.write("evals/several.yaml", block("cases.md", "Several cases in a file", "yaml"))
    strategy = block("recording.md", "Answering permission prompts", "yaml")
    trace.write("evals/more.yaml", "prompt: Go\n" + block("cases.md", "Expectations", "yaml") + strategy)
    assert trace("validate", "--strict").status == 0
    trace.write("case.script.yaml", block("recording.md", "The scripted model", "yaml"))
    project = Project.find()
    entry = CaseLoader(project).case(trace.write("case.yaml", "prompt: Go"))
    assert len(load_script(entry, project).turns[0].replies) == 4


def test_the_example_tool_names_work(trace):
    trace.write("evals/trace.yaml", block("importing.md", "Tool names", "yaml"))
    trace.add(written("t", call("fetch_source", {"location": "a.py"})))
    assert trace.rows("SELECT tool, files[1].path FROM tool_calls") == [("read", "a.py")]


def test_the_example_approval_settings_work(trace):
    asked = [user("Los"), says("Soll ich es schreiben?")]
    answers = {"yes": "Ja, gern.", "no": "Ja, aber noch nicht."}
    trace.add(*(written(k, *asked, user(v), bash("make"), blind_spots=["permissions"]) for k, v in answers.items()))
    trace.add(written("unasked", bash("make"), blind_spots=["permissions"]))
    channels = block("built-in-rules.md", "What counts as approval", "yaml")
    trace.write("evals/trace.yaml", channels + block("writing-rules.md", "Phrases", "yaml"))
    results = trace.results("--rule", "approval-gate")
    verdicts = {name: result["rules"]["approval-gate"] for name, result in results.items()}
    assert verdicts == {"yes": "pass", "no": "violate", "unasked": "violate"}


def test_the_example_queries_and_program_run(trace, monkeypatch):
    monkeypatch.chdir(ROOT)
    failures, friction, costs, shares = (trace.json("sql", sql) for sql in blocks("exploring.md", "SQL", "sql"))
    assert ([row["program"] for row in failures], len(costs)) == (
        ["node"],
        len(trace.rows("SELECT DISTINCT case_path FROM traces")),
    )
    assert "refusal" in {row["kind"] for row in friction}
    assert 0 < shares[0]["share"] < 1
    replies = trace.json("sql", block("built-in-rules.md", "What counts as approval", "sql"))
    assert {row["stance"] for row in replies} >= {"grant", "refusal", "task"}
    program = {}
    exec(block("reference.md", "Python", "python"), program)
    with duckdb.connect() as plain:
        assert dict(plain.execute(block("stores.md", "Stores", "sql")).fetchall())["read"] == program["reads"] > 0


def test_the_example_data_frames_hold_the_sample_traces(trace, monkeypatch):
    monkeypatch.setenv("TRACE_STORE", str(ROOT / "traces"))
    use_own_rules_only(trace)
    trace.write("evals/rules/careful.sql", forbids("rm "))
    program = {}
    exec(block("exploring.md", "Data frames", "python"), program)
    assert {"agent": "OpenAgent", "rule": "careful", "verdict": "pass", "cost": 0} in program["table"].to_pylist()
    trace(*shlex.split(block("exploring.md", "Data frames", "sh"))[1:])
    [(calls,)] = trace.rows("SELECT count(*) FROM model_calls")
    assert pq.read_table("calls.parquet").num_rows == calls > 0


def test_the_pytest_example_passes(tmp_path):
    (file := tmp_path / "test_example.py").write_text(block("pytest.md", "Testing stored traces and rules", "python"))
    command = [sys.executable, "-m", "pytest", "--quiet", "-p", "no:cacheprovider", file]
    assert "6 passed" in subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout


def test_the_actions_job_passes_a_fix_and_stops_a_regression(trace):
    [job] = yaml.safe_load(block("regressions.md", "GitHub Actions", "yaml"))["jobs"].values()
    commands = [line for step in job["steps"] for line in step.get("run", "").splitlines() if line.startswith("trace")]
    commands.remove("trace rules test")  # which takes seconds, and has tests of its own
    use_own_rules_only(trace)
    trace.write("evals/rules/careful.sql", forbids("rm"))
    trace.write("evals/case.yaml", {"prompt": "Go", "behavior": {"mustUseTools": "bash"}})
    trace.write(".opencode/agent/openagent.md", "Be careful.")
    trace.add(written("alarm", bash("format")), written("true", bash("rm a")))
    trace.store_written(written("recorded", user("Go"), bash("ls")), case="evals/case.yaml")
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
    assert statuses("never") == [0, 0, 1, 1]
    assert "**regressed**" in (trace.root / "summary").read_text()
    assert statuses("rm ") == [0, 0, 0, 0]
    for name, text in ((".opencode/agent/openagent.md", "Be careless."), ("evals/new.yaml", "prompt: Stop")):
        trace.write(name, text)
        assert trace(*shlex.split(commands[-1])[1:]).status == 1
        trace("evaluate", "--baseline", "evals/baseline.json", "--update-baseline")
