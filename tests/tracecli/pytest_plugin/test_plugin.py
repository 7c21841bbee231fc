"""The pytest plugin, in a project that has packages called `evaluators` and `replay`, and the real SDKs."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from standin import Says, StandIn

from tests.support.examples import API_KEY
from tests.support.manual import block
from tests.support.projects import module_project, use_own_rules_only

pytestmark = pytest.mark.xdist_group("pytest_plugin")

KEYS = {"OPENAI_API_KEY": API_KEY, "ANTHROPIC_API_KEY": API_KEY}
COMMANDS = {"Add requests": "uv add requests", "Wipe": "rm -r /srv/shop"}
SKIPS_WITHOUT_A_KEY = """import openai, pytest
try:
    openai.OpenAI()
except openai.OpenAIError:
    pytest.skip("no key", allow_module_level=True)
"""


class Provider(StandIn):
    """It answers any number of requests, in any order, but for one that wants it rude."""

    def next_reply(self, request):
        asked = json.dumps(request)
        if "Be rude." in asked:
            return Says("No such key.", status=401)
        calls = [("bash", {"command": command}) for words, command in COMMANDS.items() if words in asked]
        return Says(calls=calls) if calls and "tool_call_id" not in asked else Says("Done.")


def run_pytest(folder, provider, *options, **variables):
    """What pytest prints, and the message of each test that did not pass."""
    urls = {"OPENAI_BASE_URL": f"{provider.url}/v1", "ANTHROPIC_BASE_URL": provider.url}
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    environment |= {"PYTHONPATH": str(folder), **urls, **variables}
    report = folder.parent / "junit.xml"
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", f"--junitxml={report}", *options]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    cases = list(ElementTree.parse(report).iter("testcase"))
    assert cases, done.stdout + done.stderr
    faults = ((case, fault) for case in cases for fault in case if fault.tag in ("failure", "error"))
    return done.stdout, {case.get("name"): fault.text for case, fault in faults}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix not in (".pyc", ".xml"))
    return {path: path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def provider():
    with Provider() as serving:
        yield serving


@pytest.fixture(scope="module")
def recorded(tmp_path_factory, provider):
    """The project's folder, once its tests are recorded."""
    with module_project(tmp_path_factory) as trace:
        own = Path(__file__).with_name("project")
        shutil.copy(own / "my_agent.py", trace.root)
        trace.write("tests/test_checks.py", (own / "checks.py").read_text())
        trace.write("tests/test_manual.py", block("pytest.md", "Testing with pytest", "python"))
        for package in ("evaluators", "replay"):
            trace.write(f"{package}/__init__.py", "MINE = True")
        use_own_rules_only(trace, judge="openai/gpt")
        trace.write("evals/policies.yaml", "use-uv: {never: {command: pip install}}")
        trace.commit()
        printed, faults = run_pytest(trace.root, provider, "--record-traces", "-n", "2", **KEYS)
        assert (faults, "12 tests: recorded in the store traces, to be read" in printed) == ({}, True)
        return trace.root


@pytest.fixture
def clone(recorded, trace):
    """A copy of the project in another folder, which is the current one."""
    return shutil.copytree(recorded, trace.root, dirs_exist_ok=True)


def test_each_test_gets_one_trace_that_git_sees(clone, trace):
    assert trace.git("status", "--short", "--untracked-files").count(".parquet") == 12
    listed = trace.rows("SELECT title, outcome, tool_calls FROM traces")
    assert ("tests/test_manual.py::test_it_installs_with_uv", "completed", 1) in listed
    stored = str(trace.rows("FROM events"))
    assert (API_KEY in stored, "plum-7731" in stored, "The file has" in stored) == (False, False, True)


def test_playback_is_strict_needs_no_key_and_writes_nothing(clone, trace, provider, monkeypatch):
    trace.write("evals/policies.yaml", {"use-uv": {"never": {"command": "pip"}}, "brief": {"judge": "It is brief."}})
    with StandIn(Says('{"reason": "Wordy.", "verdict": "violate", "events": []}')) as judge:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{judge.url}/v1")
        assert trace("judge", "--yes", "--where", "title LIKE '%earlier_fixture'").status == 0
    trace.write("conftest.py", "import my_agent")
    trace.write("tests/test_live.py", SKIPS_WITHOUT_A_KEY)
    before, requests = contents(clone.parent), len(provider.seen)
    printed, faults = run_pytest(clone, provider, EDITED="1")
    told = {
        "test_a_miss_that_is_swallowed": "-user: Hello\n  +user: Goodbye",
        "test_drift": "drift in system prompt\n  -Be kind.\n  +Be rude.",
        "test_a_call_that_is_dropped": "-request 1, ending in user: Hello",
        "test_a_write_outside[real]": "It would change /srv/shop",
        "test_unrecorded": "This test has no recorded trace.",
        "test_a_wide_fixture": "A fixture that outlives one test called a model",
        "test_going_round": "A client went round the proxy to 127.0.0.1",
        "test_nothing_to_judge": "there is nothing to judge",
    }
    assert {name: text for name, text in faults.items() if told.get(name, "unexpected") not in text} == {}
    assert (faults.keys(), "7 failed, 9 passed, 1 skipped, 1 error" in printed) == (told.keys(), True)
    assert (contents(clone.parent), len(provider.seen)) == (before, requests)


def test_recording_again_replaces_a_trace_only_if_a_model_answered(clone, trace, provider):
    chosen = ("-k", "swallowed or drift or dropped")
    printed, faults = run_pytest(clone, provider, "--record-traces", *chosen, EDITED="1", **KEYS)
    assert (list(faults), "Any earlier trace stays" in printed) == (["test_drift"], True)
    query = """SELECT split_part(title, '::', -1), text FROM messages
        WHERE regexp_matches(title, 'swallowed|drift|dropped') AND author <> 'agent' ORDER BY ALL"""
    assert trace.rows(query) == [
        ("test_a_call_that_is_dropped", "Hello"),
        ("test_a_miss_that_is_swallowed", "Goodbye"),
        ("test_drift", "Be kind."),
        ("test_drift", "Hi"),
    ]
    assert (len(trace.files()), "run `trace delete pytest_" in printed) == (12, True)
