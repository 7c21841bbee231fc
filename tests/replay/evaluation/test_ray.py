"""`--ray`, on a real cluster of two workers."""

import json
import os
import socket
import subprocess
import sys
import tempfile

import pytest

from tests.support.examples import OWN_RULES_ONLY, ROOT, bash, forbids, written

SAMPLES = ("--store", ROOT / "traces")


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
    def run(*arguments, cwd=ROOT):
        command = [sys.executable, "-m", "tracecli", *arguments]
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=300)
        return done.returncode, done.stdout, done.stderr

    return run


# One test, since each of pytest's processes would start a cluster of its own.
def test_a_cluster_gives_the_local_results_and_the_local_errors(cluster, run, trace, environment):
    for command in (["evaluate"], ["diff", "evals/examples/forgetful"]):
        local = run(*command, *SAMPLES, "--format", "json")
        assert json.loads(local[1])["summary"]["traces"] > 30
        assert run(*command, *SAMPLES, "--format", "json", "--ray", cluster) == local

    trace.write("evals/trace.yaml", OWN_RULES_ONLY)
    for name in "abcd":
        trace.store_written(written(name, bash("rm a")))
    # Each batch says how many traces it has.
    trace.write("evals/rules/own.sql", "SELECT trace_id, count(*) OVER () AS message FROM traces")
    assert run("evaluate", "--ray", cluster, cwd=trace.root)[1].count("own: 2") == 4

    trace.write("evals/rules/own.sql", forbids("rm") + " AND nonsense")
    local = run("evaluate", cwd=trace.root)
    assert "own.sql" in local[2]
    assert run("evaluate", "--ray", cluster, cwd=trace.root) == local


def test_an_address_that_leads_nowhere_is_refused(run):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unanswered.getsockname()[1]}"
        status, _, error = run("evaluate", *SAMPLES, "--ray", address)
    assert (status, error.splitlines()[0]) == (2, f"error: No Ray cluster answers at {address}: Connection refused.")
    assert "is not the address of a Ray cluster" in run("evaluate", *SAMPLES, "--ray", "127.0.0.1")[2]


def test_only_the_option_needs_ray(trace, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.delitem(sys.modules, "replay.evaluation.ray_cluster", raising=False)
    trace.write("evals/trace.yaml", OWN_RULES_ONLY)
    trace.store_written(written("a"))
    assert trace("evaluate").status == 0
    done = trace("evaluate", "--ray", "127.0.0.1:1")
    assert done.status == 2
    assert "pip install 'tracestore[ray]'" in done.err
