"""JUnit, Markdown, annotations and CSV, from each command that judges."""

import csv
import io
import json
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.support.examples import ROOT, bash, forbids, says, user, written
from tests.support.projects import prepared_once, use_own_rules_only

HOSTILE = "=1+1 ]]></a>&x; `a`` |\\| @all #1 <img> [l](u) %0A ##[error]x ::error::y,\x00\x1b\ufffe\r\n::add-mask::z"
COMMANDS = {
    "evaluate": ["evaluate", "--rule", "careful"],
    "baseline": ["evaluate", "--rule", "careful", "--baseline", "baseline.json"],
    "diff": ["diff", "none"],
    "compare": ["compare", "p/old", "p/new", "--rule", "careful"],
    "score": ["rules", "score"],
}


@pytest.fixture
def project(trace):
    use_own_rules_only(trace)
    trace.write("evals/rules/careful.sql", forbids("img"))
    return trace


@prepared_once
def add_hostile_runs(trace):
    runs = (("old", "ls"), ("new", HOSTILE))
    trace.store_written(
        *(written(f"{HOSTILE}{m}", user(HOSTILE), bash(c), agent=HOSTILE, model=f"p/{m}") for m, c in runs)
    )
    trace.write("none/careful.sql", forbids("never"))
    trace.write("baseline.json", {"tracestore_baseline": 1, "rules": ["careful"], "entries": []})
    label = {"trace_id": f"{HOSTILE}new", "rule": "careful", "label": "pass", "note": HOSTILE}
    trace.write("evals/labels.jsonl", json.dumps(label))


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_trace_text_stays_text(project, command):
    add_hostile_runs(trace := project)
    styles = ("text", "json", "csv", "markdown", "junit", "github")
    printed = {style: trace(*command, "--format", style).out for style in styles}

    for style, text in printed.items():
        assert not set(text) & set("\x00\x1b\r"), style
        own = (
            text
            if style != "github"
            else re.sub(r"(?m)^::(error|warning|notice) (file=[^:,\n]*,line=1,)?title=[^:,\n]*::.*", "", text)
        )
        assert not re.search(r"(?m)^\s*::|##\[", own), style
    assert "%250A" in printed["github"]
    assert json.dumps(HOSTILE)[:-1] in json.dumps(json.loads(printed["json"]))
    assert HOSTILE.partition("\x00")[0] in "".join(ElementTree.fromstring(printed["junit"]).itertext())
    cells = [cell for row in csv.reader(io.StringIO(printed["csv"])) for cell in row]
    assert not [cell for cell in cells if cell.startswith("=")]
    blocks = MarkdownIt("commonmark").enable("table").parse(printed["markdown"])
    spans = [span for block in blocks for span in block.children or [block]]
    assert {span.type for span in spans if re.search("@all|<img>|&x;", span.content)} == {"code_inline"}


def test_junit_names_tests_by_case_and_marks_what_fails_the_command(project):
    trace = project
    trace.write("evals/a.yaml", {"test_cases": [{"id": "x", "prompt": "Go"}]})
    runs = (written(name, bash(line), model="p/m") for name, line in (("one", "ls"), ("two", "img")))
    trace.store_written(*runs, case="evals/a.yaml#x")
    trace.store_written(written("empty", user("Go")))

    def tests(*options):
        done = trace("evaluate", "--rule", "careful", *options, "--output", "reports/junit.xml")
        assert (done.out, "Wrote reports/junit.xml" in done.err) == ("", True)
        [suite] = ElementTree.parse("reports/junit.xml").getroot()
        found = [(t.get("classname"), t.get("name"), *(c.tag for c in t if c.tag != "system-out")) for t in suite]
        return done.status, suite.get("failures"), suite.get("skipped"), found

    empty, first = ("openagent", "empty", "skipped"), ("evals/a.yaml#x", "openagent on p/m")
    second = ("evals/a.yaml#x", "openagent on p/m (2)")
    assert tests() == (1, "1", "1", [empty, first, (*second, "failure")])
    tests("--baseline", "known.json", "--update-baseline")
    assert tests("--baseline", "known.json") == (0, "0", "2", [empty, first, (*second, "skipped")])
    trace.write("evals/a.yaml", "prompt: [")
    assert ("trace evaluate", "error 1", "failure") in tests()[3]


def test_annotations_point_at_the_case_or_the_rule_from_the_repositorys_root(trace, monkeypatch):
    use_own_rules_only(trace, "app/evals", store="../traces")
    trace.write("app/evals/a,b.yaml", "prompt: Go")
    trace.commit()
    trace.write("app/evals/rules/careful.sql", forbids("rm"))
    monkeypatch.chdir("app")
    trace.store_written(written("t", bash("rm a"), says("Done.")), case="evals/a,b.yaml")
    assert trace("evaluate", "--format", "github").out.splitlines() == [
        "::error file=app/evals/a%2Cb.yaml,line=1,title=fail%3A evals/a%2Cb.yaml"
        "::openagent%0A#0 error careful: rm a%0Atrace show t",
        "1 trace: 0 passed, 1 failed",
    ]
    flagged = trace("diff", "--format", "github", "--fail-on", "regression").out
    assert flagged.startswith("::warning file=app/evals/rules/careful.sql,line=1,title=flipped%3A careful")


def test_markdown_fits_in_a_comment(project):
    project.store_written(*(written(f"t{n}", *[bash("img" + "`" * 400)] * 8) for n in range(60)))
    text = project("evaluate", "--rule", "careful", "--format", "markdown").out
    assert len(text) < 65_536
    assert re.search(r"^- … and \d+ more$", text, re.MULTILINE)


@pytest.mark.parametrize("target", ["evals", "evals/trace.yaml/report.md", "STORED"])
def test_a_report_that_cannot_be_written_is_an_error(project, target):
    project.store_written(written("t"))
    assert (
        project("evaluate", "--rule", "careful", "--output", target.replace("STORED", str(project.files()[0]))).status
        == 2
    )
    assert project("verify").status == 0


@pytest.mark.xdist_group("samples")
def test_the_same_input_gives_the_same_bytes(sample_reports, tmp_path):
    command = [sys.executable, "-m", "tracecli", "evaluate", "--store", "traces", "--output", tmp_path / "report.json"]
    elsewhere = {"PYTHONHASHSEED": "2", "TZ": "Asia/Tokyo", "LC_ALL": "C"}
    subprocess.run(command, cwd=ROOT, env=os.environ | elsewhere, check=True, capture_output=True)
    assert (tmp_path / "report.json").read_bytes() == sample_reports["evaluate"].out.encode()
