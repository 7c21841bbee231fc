"""`--ray`, on a real cluster of two nodes."""

import json
import os
import socket
import subprocess
import sys
import tempfile

import pytest

from tests.support.cli import Done
from tests.support.examples import ROOT, SAMPLE_COMMANDS, bash, forbids, written
from tests.support.projects import use_own_rules_only


@pytest.fixture(scope="module")
def environment():
    with tempfile.TemporaryDirectory(prefix="ray") as home:  # short, since sockets are made in it
        yield {
            "PATH": os.environ["PATH"],
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # keeps it on loopback
        }


@pytest.fixture(scope="module")
def cluster(environment):
    command = [sys.executable, ROOT / "tests/support/ray_cluster.py"]
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as head:
        address = head.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        yield address


@pytest.fixture
def run(environment):
    def run(*arguments, folder=ROOT):
        command = [sys.executable, "-m", "tracecli", *arguments]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300)
        return done.returncode, done.stdout, done.stderr

    return run


def add_counting_rules(trace):
    use_own_rules_only(trace)
    for name in "abcd":
        trace.store_written(written(name, bash("rm a")))
    counting = "SELECT trace_id, count(*) OVER () AS message FROM traces"
    trace.write("evals/rules/own.sql", f"/* compares_traces: false */ {counting}")
    trace.write("evals/rules/whole.sql", counting)


@pytest.mark.xdist_group("samples")
def test_a_cluster_scores_in_batches_what_compares_no_traces(cluster, run, trace, environment, monkeypatch):
    add_counting_rules(trace)
    counted = Done(*run("evaluate", "--ray", cluster, folder=trace.root))
    assert counted.out.count("own: 2") == counted.out.count("whole: 4") == 4
    monkeypatch.setenv("XDG_CACHE_HOME", f"{environment['HOME']}/.cache")
    assert trace("evaluate") == counted  # in one batch it would count 4, so this is what the cluster found


@pytest.mark.thorough
@pytest.mark.xdist_group("samples")
def test_a_cluster_gives_the_local_results_and_the_local_errors(sample_reports, cluster, trace, environment):
    assert all(json.loads(local.out)["summary"]["traces"] > 30 for local in sample_reports.values())
    add_counting_rules(trace)
    trace.write("broken/own.sql", forbids("rm", "compares_traces: false") + " AND nonsense")
    broken = ["evaluate", "--rules-dir", "broken"]
    commands = [*((ROOT, command) for command in SAMPLE_COMMANDS.values()), (trace.root, broken)]
    program = [sys.executable, "-m", "tests.support.ray_client", cluster]
    given = json.dumps(commands, default=str)
    done = subprocess.run(program, input=given, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    *samples, refused = (Done(*each) for each in json.loads(done.stdout))
    assert samples == list(sample_reports.values())
    assert "own.sql" in refused.err
    assert refused == trace(*broken)


def test_an_address_that_leads_nowhere_is_refused(run):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unanswered.getsockname()[1]}"
        status, _, error = run("evaluate", "--ray", address)
    assert (status, error.splitlines()[0]) == (2, f"error: No Ray cluster answers at {address}: Connection refused.")
    assert "is not the address of a Ray cluster" in run("evaluate", "--ray", "127.0.0.1")[2]


def test_only_the_option_needs_ray(trace, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.delitem(sys.modules, "replay.evaluation.ray_cluster", raising=False)
    use_own_rules_only(trace)
    trace.store_written(written("a"))
    assert trace("evaluate", "--allow-empty").status == 0
    done = trace("evaluate", "--ray", "127.0.0.1:1")
    assert done.status == 2
    assert "as '.[ray]'" in done.err
