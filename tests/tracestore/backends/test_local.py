"""A store in a folder: its permissions and its lock."""

import fcntl
import os
import stat
import subprocess
import sys

import pytest

from tests.support.examples import user, written
from tracestore import TraceError
from tracestore.backends.local import LocalBackend
from tracestore.write import compaction


def test_a_new_store_is_private(trace):
    trace.add(written("a"))
    assert stat.S_IMODE(trace.store.stat().st_mode) == 0o700
    assert stat.S_IMODE(trace.files()[0].stat().st_mode) == 0o600
    assert (trace.store / ".gitignore").read_text() == "*\n"


def test_an_existing_folder_is_left_for_git(trace):
    trace.store.mkdir()
    trace.add(written("a"))
    assert [path.suffix for path in trace.store.iterdir() if path.is_file()] == [".parquet"]


def test_no_file_is_removed_under_a_reader(trace, monkeypatch):
    real = LocalBackend.exclusive
    monkeypatch.setattr(LocalBackend, "exclusive", lambda folder, _: real(folder, 0))
    trace.add(written("a", user("old")))
    [old] = trace.files()
    with LocalBackend(trace.store).shared():
        assert "trace compact" in trace.add(written("a", user("new"))).err
        with pytest.raises(TraceError, match="Another process"):
            compaction.compact(LocalBackend(trace.store))
        assert old.exists()
        assert trace.rows("SELECT text FROM events") == [("new",)]


def test_a_reader_holds_the_lock_until_its_last_row(trace):
    trace.add(written("a"))
    command = [sys.executable, "-m", "tracecli", "sql", "FROM range(1000000)", "--format", "csv"]
    descriptor = os.open(trace.store, os.O_RDONLY)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as reader:
        reader.stdout.readline()
        with pytest.raises(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        reader.stdout.close()
        assert (reader.stderr.read(), reader.wait()) == (b"", 0)
    os.close(descriptor)
