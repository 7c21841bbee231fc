"""What is said when OpenCode cannot be reached. The real one runs in `live/`."""

import socket

import pytest

from tests.faults.opencode import HANG_UP, serve_opencode


@pytest.fixture
def no_opencode(monkeypatch, tmp_path, unrehearsed):
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))


def test_a_missing_opencode_is_named(trace, no_opencode):
    done = trace("record", trace.write("case.yaml", {"prompt": "Go"}))
    assert done.status == 2
    assert "npm install -g opencode-ai" in done.err
    assert not trace.store.exists()


def test_a_server_that_is_not_there_is_named(trace, no_opencode):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"127.0.0.1:{deaf.getsockname()[1]}"
        done = trace("record", trace.write("case.yaml", {"prompt": "Go"}), "--url", f"http://me:hunter2@{url}")
    assert done.status == 2
    assert f"http://{url} does not answer" in done.err


def test_a_server_that_dies_in_a_turn_is_named_and_what_arrived_is_kept(trace, no_opencode):
    with serve_opencode() as server:
        done = trace("record", trace.write("case.yaml", {"prompt": HANG_UP}), "--url", server.url, "--no-evaluators")
    assert (done.status, "does not answer" in done.err) == (2, True)
    assert trace.rows("SELECT outcome, outcome_reason, prompts FROM traces") == [
        ("error", "the OpenCode server died", 1)
    ]


def test_a_model_needs_its_provider(trace, unrehearsed):
    done = trace("record", trace.write("case.yaml", {"prompt": "Go"}), "--model", "m")
    assert (done.status, "--model m is no model for OpenCode.\nWrite PROVIDER/NAME" in done.err) == (2, True)
