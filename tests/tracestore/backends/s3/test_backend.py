"""A store in a bucket gives the same answers as a folder, and fetches few bytes."""

import pickle
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.bucket import KEY_ID, SECRET
from tests.support.examples import OPENCODE, ROOT, bash, forbids, user, written
from tests.support.stores import stored_files
from tracestore import Store
from tracestore.backends.base import backend_at
from tracestore.query.snapshot import Snapshot

pytestmark = pytest.mark.xdist_group("s3")

EVENTS = "SELECT * EXCLUDE (file_id) FROM events ORDER BY trace_id, seq"


def bulky(name, size=400_000):
    return written(name, user("Go"), bash("ls", output=random.Random(name).randbytes(size).hex()), agent=name)


def fetched(s3, file):
    return sum(asked.sent for asked in s3.asked if asked.key.endswith(file.name))


@pytest.mark.thorough
def test_the_sample_traces_score_as_they_do_in_a_folder(trace, s3, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert trace.json("export", "--store", "traces", "--to", s3.url)["added"] > 30
    assert trace.json("evaluate") == trace.json("evaluate", "--store", "traces")


@pytest.mark.parametrize(
    "commands",
    [
        pytest.param([["evaluate", "--rule", "careful"], ["diff", "old", "--rule", "careful"], ["verify"]], id="main"),
        pytest.param(
            [["list"], ["show", "a"], ["compare", "one", "two"], ["export"], ["evaluate", "--format", "html"]],
            id="other",
            marks=pytest.mark.thorough,
        ),
    ],
)
def test_commands_answer_as_for_a_folder_and_reading_writes_nothing(trace, s3, commands):
    trace.write("old/careful.sql", forbids("ls"))
    for store in (s3.url, "local"):
        assert trace("import", OPENCODE / "multi-turn-approval", "--store", store).out.endswith(f"{store}\n")
        trace.add(
            written("a", bash("rm x"), agent="one"), written("b", bash("ls"), agent="two"), options=["--store", store]
        )
    s3.asked.clear()
    for command in commands:
        remote, local = trace(*command), trace(*command, "--store", "local")
        assert (remote, bool(remote.out)) == (local, True), command
    assert trace.json("export", "--to", "copy")["added"] == 3
    assert trace.rows(EVENTS) == trace.rows(EVENTS, "--store", "local") == trace.rows(EVENTS, "--store", "copy")
    assert {asked.method for asked in s3.asked} == {"GET", "HEAD"}


def test_the_settings_and_python_take_the_url(trace, s3, monkeypatch):
    monkeypatch.delenv("TRACE_STORE")
    url = f"{s3.url}/it's [a] st*re/agent=é"
    trace.write("evals/trace.yaml", {"store": f"{url}/"})
    assert trace("init").status == 0
    trace.add(written("a"))
    assert (Store().path, repr(Store(s3.url))) == (url, f"Store('{s3.url}')")
    assert Store(url).sql("SELECT agent FROM traces WHERE trace_id = ?", "a") == [{"agent": "openagent"}]
    assert not trace.store.exists()


@pytest.mark.thorough
def test_a_whole_bucket_can_be_the_store(trace, s3, monkeypatch):
    monkeypatch.setenv("TRACE_STORE", s3.url.removesuffix("history"))
    assert trace("evaluate", "--allow-empty").status == 0
    trace.add(written("a"))
    trace.add(written("b"))
    assert trace.json("compact")["files_after"] == len(stored_files()) == 1


def test_an_export_copies_traces_into_a_bucket(trace, s3):
    trace.add(written("a"), options=["--store", "local"])
    assert trace.json("export", "--store", "local", "--to", s3.url)["added"] == 1
    assert trace.rows(EVENTS) == trace.rows(EVENTS, "--store", "local")


def test_only_compact_and_delete_remove_files(trace, s3):
    trace.add(written("a", user("old")), written("b", user("private")))
    assert "trace compact" in trace.add(written("a", user("new"))).err
    assert trace.json("import", "written.json")["unchanged"] == 1
    assert [asked.method for asked in s3.asked if asked.method not in ("GET", "HEAD")] == ["PUT", "PUT"]
    assert trace.rows("SELECT text FROM events ORDER BY trace_id") == [("new",), ("private",)]
    assert trace.json("verify")["doubled"] == [{"trace_id": "a", "files": [str(file) for file in stored_files()]}]

    assert trace.json("compact") == {"files_before": 2, "files_after": 1, "copies_dropped": 1}
    assert trace("delete", "b", "--yes").status == 0
    with closing(Snapshot(stored_files())) as ignoring_markers:
        assert ignoring_markers.rows("SELECT text FROM events") == [("new",)]
    assert "deleted earlier" in trace.add(written("b", user("private"))).out
    assert trace("verify").status == 0


def test_a_query_fetches_only_the_columns_and_files_that_it_needs(trace, s3):
    trace.add(bulky("one"))
    [one] = stored_files()
    trace.add(bulky("two"))
    [two] = set(stored_files()) - {one}
    for command in (["evaluate", "--rule", "careful"], ["sql", "SELECT tool::INT FROM events"]):
        s3.asked.clear()
        trace(*command)
        assert 0 < fetched(s3, one) < one.size / 5, command

    trace.write("evals/rules/long.sql", "/*\n*/\nSELECT trace_id FROM tool_calls WHERE length(output) > 9")
    s3.asked.clear()
    assert trace.results("--agent", "one", "--rule", "long")["one"]["verdict"] == "fail"
    assert fetched(s3, two) < two.size / 5 < one.size / 2 < fetched(s3, one) <= one.size


def test_a_query_reaches_nothing_but_the_store(trace, s3):
    trace.add(written("a"), options=["--store", f"{s3.url}-other"])
    [other] = backend_at(Store(f"{s3.url}-other").path).files()
    trace.add(written("b"))
    s3.asked.clear()
    for query in (f"FROM '{other}'", f"FROM glob('{s3.url}/*')", "FROM read_text('written.json')"):
        done = trace("sql", query)
        assert (done.status, "disabled by configuration" in done.err) == (2, True)
    assert fetched(s3, other) == 0


def test_files_can_go_to_other_threads_and_processes(trace, monkeypatch):
    trace.add(written("a"))
    trace.add(written("b"))
    pickled = pickle.dumps(listed := stored_files())
    assert not re.search(f"{KEY_ID}|{SECRET}".encode(), pickled)
    monkeypatch.setenv("AWS_ENDPOINT_URL", "not for these files")
    copies = pickle.loads(pickled)
    assert sorted(set(copies) | set(listed)) == listed

    def held(file):
        with closing(Snapshot([file])) as snapshot:
            return snapshot.selected_by_file()[file]

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(held, copies)) == [["a"], ["b"]]


def test_a_local_store_loads_nothing_of_the_extra(trace):
    trace.write("log.json", written("a"))
    program = """
import sys
from tracecli.app import app
for command in ("import log.json", "evaluate --rule careful", "compact"):
    app([*command.split(), "--store", "local"], standalone_mode=False)
print([name for name in sys.modules if name.startswith(("fsspec", "boto", "tracestore.backends.s3"))])"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.endswith("0 doubled traces.\n[]\n")
