"""What is said, and what is kept, when a bucket cannot be used."""

import random
import socket
import sys
from pathlib import Path

import pytest
from standin import Says, StandIn

from tests.support.bucket import KEY_ID, SECRET, refusal
from tests.support.examples import claude_turn, json_lines, written
from tests.support.stores import put, stored_files
from tests.support.traffic import ASKS_ONCE
from tracestore import Store, TraceError
from tracestore.backends.base import backend_at
from tracestore.backends.s3.files import BucketFile
from tracestore.backends.s3.service import Service

pytestmark = pytest.mark.xdist_group("s3")


@pytest.mark.parametrize(
    "harm",
    [
        pytest.param(lambda data: data[:-100], id="cut", marks=pytest.mark.thorough),
        pytest.param(lambda data: data[:4] + b"\xff" * 500 + data[504:], id="overwritten"),
    ],
)
def test_a_damaged_file_is_named_and_not_compacted(trace, harm):
    trace.add(written("a"))
    [file] = stored_files()
    trace.add(written("b"))
    with file.open("rb") as stream:
        put(file.path, harm(stream.read()))
    for command in (["sql", "FROM events"], ["compact"], ["verify"]):
        done = trace(*command)
        assert (done.status > 0, f"{file} is damaged" in done.out + done.err) == (True, True), command
    assert len(stored_files()) == 2


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("gs://bucket/traces", "cannot lie at a gs:// URL"),
        (f"https://me:{SECRET}@host/traces", "cannot lie at a https:// URL"),
        ("s3:/bucket/traces", "lacks a slash"),
        ("s3://", "bucket's name"),
        ("s3://127.0.0.1:9000/bucket", "AWS_ENDPOINT_URL"),
        ("s3://bucket/a/../b", "part of dots"),
        (f"s3://{KEY_ID}:a/{SECRET}@bucket/traces", "cannot hold credentials"),
        (f"s3://bucket/traces?secret_key={SECRET}", "cannot hold credentials"),
    ],
)
def test_a_wrong_url_is_refused(trace, s3, url, said):
    done = trace("import", trace.write("log.json", written("a")), "--store", url)
    assert (done.status, said in done.err, SECRET in done.err, s3.asked) == (2, True, False, [])


def test_a_path_made_of_a_url_is_not_taken_for_a_folder(s3):
    with pytest.raises(TraceError, match="give a str"):
        Store(Path(s3.url))


@pytest.mark.parametrize(
    "config",
    [
        "[default]\nendpoint_url = http://wrong.invalid\n[profile team]\nendpoint_url = {}\n",
        "[profile team]\nendpoint_url = http://no.invalid\nservices = own\n[services own]\ns3 =\n  endpoint_url = {}\n",
    ],
)
def test_the_endpoint_of_a_profile_is_used(trace, s3, monkeypatch, config):
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    monkeypatch.setenv("AWS_PROFILE", "team")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(trace.write("config", config.format(s3.endpoint))))
    assert Service.from_environment().endpoint == s3.endpoint


def test_an_upload_leaves_out_private_sessions_and_a_bucket_can_be_redacted(trace, s3):
    log = trace.write("s1.jsonl", json_lines(*claude_turn(0, "Ask Ann")))
    trace("import", log, trace.write("sample.json", written("sample")), "--store", "local")
    trace("import", trace.write("s2.jsonl", json_lines(*claude_turn(0, session="s2"))), "--store", "local/private")
    assert "left out" in trace("export", "--store", "local", "--to", s3.url).err
    trace.write("evals/trace.yaml", {"redact": ["Ann"]})
    assert trace.json("redact")["traces"] == {"s1": 1}
    assert trace.rows("SELECT DISTINCT trace_id FROM events ORDER BY 1") == [("s1",), ("sample",)]
    assert (trace.json("verify")["doubled"], trace.rows("FROM events WHERE text LIKE '%Ann%'")) == ([], [])


def test_what_a_bucket_cannot_do_is_refused_with_a_remedy(trace, s3):
    assert "one lies inside the other" in trace("export", "--to", f"{s3.url}/inner").err
    for paths in ([], [Path.home() / ".claude/projects"]):
        assert "your own sessions are private" in trace("import", *paths).err
    assert f"There is no store at {s3.url}." in trace("list").err


@pytest.mark.parametrize(
    ("variables", "said"),
    [
        ({"TRACE_STORE": "s3://missing/traces"}, "has no such bucket"),
        ({"AWS_ACCESS_KEY_ID": "SOMEONEELSE"}, "refused access"),
        ({"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}, "Check AWS_ACCESS_KEY_ID"),
        ({"AWS_ENDPOINT_URL_S3": f"http://me:{SECRET}@127.0.0.1"}, "not a plain URL"),
    ],
)
def test_a_bucket_that_cannot_be_used_says_why(trace, monkeypatch, variables, said):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    for command in (["evaluate", "--allow-empty"], ["import", trace.write("log.json", written("a"))], ["compact"]):
        done = trace(*command)
        assert (done.status, said in done.err, SECRET in done.err) == (2, True, False), done.err


def test_an_endpoint_that_does_not_answer_is_named(trace, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint := f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert f"{endpoint} cannot be reached" in trace("list").err


def test_a_refusal_in_the_middle_of_a_query_is_told_plainly(trace, s3):
    trace.add(written("a"))
    denied = refusal(403, "AccessDenied", f"Not with {KEY_ID}")
    s3.intercept = lambda request: request.method == "GET" and request.path.endswith(".parquet") and denied
    cause, remedy = trace("list").err.splitlines()
    assert cause.startswith(f"error: Cannot read {stored_files()[0]}: {s3.endpoint} refused access")
    assert "AWS_PROFILE" in remedy
    s3.intercept = lambda request: request.method == "GET" and denied
    assert "refused access (Not with AWS_ACCESS_KEY_ID)." in trace("list").err


def test_ctrl_c_during_a_request_is_not_taken_for_damage(trace, monkeypatch):
    def interrupted(_):
        raise KeyboardInterrupt

    trace.add(written("a"))
    monkeypatch.setattr(BucketFile, "ranges", interrupted)
    monkeypatch.delattr(BucketFile, "fetched_to")
    assert trace("list") == (2, "", "error: Interrupted.\n")


def test_the_extra_is_asked_for(trace, monkeypatch):
    monkeypatch.setitem(sys.modules, "fsspec", None)
    assert "as '.[s3]'" in trace("list").err


@pytest.mark.parametrize("part", [1, pytest.param(2, marks=pytest.mark.thorough)])
def test_a_large_upload_that_breaks_off_leaves_no_file(trace, s3, part):
    folder, content = backend_at(Store().path), random.Random(0).randbytes(12 << 20)

    def upload():
        with folder.begin("large") as sink:
            sink.write(content)
        try:
            return folder.commit("large")
        finally:
            folder.discard("large")

    s3.intercept = lambda request: request.args.get("partNumber") == str(part) and refusal(403, "AccessDenied")
    with pytest.raises(TraceError, match="refused access"):
        upload()
    assert not folder.exists()
    s3.intercept = None
    with upload().open("rb") as stream:
        assert stream.read() == content


def test_a_recording_whose_upload_fails_is_kept_for_the_next_writer(trace, s3, monkeypatch):
    s3.intercept = lambda request: request.path.endswith(".parquet") and refusal(403, "AccessDenied")
    with StandIn(Says("Hello")) as provider:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{provider.url}/v1")
        done = trace("proxy", "--store", s3.url, "--", sys.executable, "-c", ASKS_ONCE, f"Mine is {SECRET}")
    [journal] = (Path.home() / ".local/state/tracestore").glob("*/.*.journal")
    assert (done.status, f"kept in {journal}" in done.err, stored_files()) == (2, True, [])
    assert (journal.stat().st_mode & 0o77, SECRET in journal.read_text()) == (0, False)
    assert (trace("compact").status, journal.exists()) == (2, True)

    s3.intercept = None
    assert "Recovered" in trace("compact").err
    assert (trace.rows("SELECT outcome, exchanges FROM traces"), journal.exists()) == ([("completed", 1)], False)


def test_nothing_runs_if_its_recording_could_not_be_kept(trace, s3, monkeypatch):
    command = ["proxy", "--store", s3.url, "--", "touch", "ran"]
    s3.intercept = lambda request: request.method == "PUT" and refusal(403, "AccessDenied")
    assert f"Cannot write to {s3.url}" in trace(*command).err
    s3.intercept = None
    monkeypatch.setenv("XDG_STATE_HOME", str(trace.write("not-a-folder", "")))
    assert "Set XDG_STATE_HOME" in trace(*command).err
    assert not (trace.root / "ran").exists()
    assert "1 new" in trace.add(written("needs-no-journal")).out
