"""What this repository ships: its sample traces and its wheel."""

import os
import re
import subprocess
import sys

import replay
import tracestore
from tests.support.examples import OPENCODE, ROOT
from tracestore.cases.discovery import find_files
from tracestore.config.project import Project


def test_every_case_has_a_sample_trace_that_passes(monkeypatch):
    monkeypatch.chdir(ROOT)
    project = Project.find()
    evaluation = replay.evaluate(ROOT / "traces", strict=True)
    assert evaluation.ok, "run `make traces`"
    cases = {project.relative(path) for path in find_files([project.evals], project)}
    assert {trace.case_path for trace in evaluation.traces} == cases
    sides = {(trace.case_path.rpartition("/")[2], trace.agent) for trace in evaluation.traces}
    assert sides >= {("contextscout-alone.yaml", "ContextScout"), ("contextscout.yaml", "OpenAgent")}
    assert sides >= {("where-is-the-total.yaml", "OpenAgent"), ("where-is-the-total.yaml", "OpenCoder")}
    answers = {answer for trace in evaluation.traces for answer in trace.rules.items()}
    rules = [path.stem for path in ROOT.glob("evaluators/rules/*.sql")]
    assert {(rule, verdict) for rule in rules for verdict in ("pass", "violate")} <= answers


def test_sample_traces_are_small_and_name_no_machine():
    assert sum(file.stat().st_size for file in (ROOT / "traces").iterdir()) < 2_000_000
    everything = str(tracestore.Store(ROOT / "traces").sql("FROM events"))
    folders = set(re.findall(r"(?<![\w.*/<-])/\w+/[\w-]+", everything))
    assert folders
    assert [folder for folder in folders if not folder.startswith("/tmp/trace-")] == []


def test_the_wheel_works_outside_the_checkout(tmp_path):
    def run(*command, **environment):
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    site = tmp_path / "site"
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    run(sys.executable, "-m", "pip", "install", *offline, "--target", site, ROOT)
    assert str(site) in run(sys.executable, "-c", "import evaluators; print(evaluators)", PYTHONPATH=str(site))
    packages = ("tracestore", "recorder", "evaluators", "replay", "tracecli")
    sources = run("git", "-C", ROOT, "ls-files", *packages).split()
    assert [name for name in sources if (ROOT / name).exists() and not (site / name).exists()] == []
    assert " 0 wrong" in run(site / "bin/trace", "rules", "test", "budget", PYTHONPATH=str(site))
    assert "look-around.yaml" in run(site / "bin/trace", "init", PYTHONPATH=str(site))
    run(site / "bin/trace", "import", OPENCODE / "multi-turn-approval", PYTHONPATH=str(site))
    report = run(site / "bin/tracestore", "evaluate", "--format", "html", PYTHONPATH=str(site))
    assert "1 passed" in report
    assert "<style" in report
