"""Runs a command over and over on the same store, with a fault at another of its steps each time."""

import logging
import shutil
import signal
from typing import NamedTuple

import pyarrow.parquet as pq

from tests.support.stores import texts_of

log = logging.getLogger(__name__)  # the last line that pytest shows of it names the fault that was not survived
log.setLevel(logging.INFO)

_CAUSES = {"error": "Input/output error", "full disk": "No space left on device"}


class Seen(NamedTuple):
    """Each trace's texts as a reader gets them, and the ids of those that stand twice or though they were deleted."""

    traces: dict[str, list[str]]
    doubled: set[str]


def faults_of(step):
    """A full disk writes half of the bytes and then stays full, but it still lets files be locked and removed."""
    return [
        "kill",
        "error",
        *["full disk"] * (step.call not in ("flock", "unlink")),
        *["kill in a write"] * (step.call == "write"),
    ]


class Sweep:
    """With `every_fault`, each step meets all kinds of fault; without, every other step meets one, in turn."""

    def __init__(self, trace, forked, every_fault):
        self._trace, self._forked, self._every_fault = trace, forked, every_fault
        self._saved = trace.root.with_name("saved")
        self._seen, self._after_rerun = {}, {}

    def run(self, *command):
        """Yields how the command ended, first with no fault. Meanwhile the store is as the command left it."""
        shutil.copytree(self._trace.root, self._saved)
        sound = self._forked(*command)
        assert sound.status == 0, sound.err
        _check_syncing(sound.steps)
        yield sound
        last_used = {}
        for number, step in list(enumerate(sound.steps))[:: 1 if self._every_fault else 2]:
            faults = sorted(faults_of(step), key=lambda fault: last_used.get(fault, -1))
            for fault in faults if self._every_fault else faults[:1]:
                last_used[fault] = number
                log.info("%s at step %d of %d: %s %s", fault, number, len(sound.steps), step.call, step.path)
                self._restore()
                ended = self._forked(*command, fault=fault, step=number)
                assert ended.steps[number].call == step.call, "the steps differ from run to run"
                self._check_ending(ended, fault)
                yield ended

    def look(self):
        """At the store, which must open and be undamaged. Opening is slow, so each state of it is opened once."""
        if not self._trace.store.exists():
            return Seen({}, set())
        if (state := self._state(for_readers=True)) not in self._seen:
            health = self._trace.json("verify")
            assert health["damaged"] == []
            self._seen[state] = Seen(texts_of(self._trace.store), {copy["trace_id"] for copy in health["doubled"]})
        return self._seen[state]

    def rerun(self, *command):
        """In this process, with no fault. Gives its status and the traces, of which none may stand twice by now."""
        if (state := self._state()) not in self._after_rerun:
            done = self._trace(*command)
            seen = self.look()
            assert (seen.doubled, list(self._trace.store.glob(".*.journal"))) == (set(), []), done.err
            assert (self._trace.store / ".gitignore").read_text() == "*\n"
            self._after_rerun[state] = done.status, seen.traces
        return self._after_rerun[state]

    def _restore(self):
        for folder in filter(lambda path: path.is_dir(), self._trace.root.iterdir()):
            shutil.rmtree(folder)
            if (saved := self._saved / folder.name).exists():
                shutil.copytree(saved, folder)

    def _check_ending(self, ended, fault):
        assert "Traceback" not in ended.err
        if fault not in _CAUSES:
            assert ended.status == -signal.SIGKILL
        elif ended.status:  # a fault in a cache, say, need not stop the command
            assert ended.status == 2
            assert f"the store {self._trace.store}: {_CAUSES[fault]}." in ended.err, ended.err

    def _state(self, for_readers=False):
        """The finished files' contents, less the ids and times that differ from run to run.

        Readers open neither a journal nor the import cache, so for them it only counts that these are there.
        """
        files = [path for path in self._trace.store.rglob("*") if path.is_file() and path.suffix != ".partial"]
        unread = (".journal", ".json") if for_readers else ()
        contents = ((file.suffix, file.suffix in unread or _content(file)) for file in files)
        return self._trace.store.exists(), *sorted(map(repr, contents))


def _content(path):
    if path.suffix == ".parquet":
        with pq.ParquetFile(path) as file:
            return file.read(["trace_id", "seq", "text", "outcome"]).to_pydict()
    return path.stat().st_size


def _check_syncing(steps):
    """A kill spares what the system has cached and a power cut does not, so the order of the calls has to show it."""
    unsynced_files, unsynced_folders = set(), set()
    for call, path, new_path in steps:
        if call == "write":
            unsynced_files.add(path)
        elif call == "fsync":
            unsynced_files.discard(path)
            unsynced_folders.discard(path)
        elif call == "rename" and new_path.endswith((".parquet", ".deleted")):
            assert path not in unsynced_files, "a file was committed before it was synced"
            unsynced_folders.add(new_path.rpartition("/")[0])
        elif call == "unlink":
            assert not unsynced_folders, "a file was removed before its successor's name was synced"
    assert not unsynced_folders, "the command ended before a new file's name was synced"
