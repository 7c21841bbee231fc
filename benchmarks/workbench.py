"""A folder for a benchmark's inputs and stores, and `trace` commands on them that must get through every trace."""

import argparse
import csv
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeVar

from measuring import TRACE, Cost, measure

Made = TypeVar("Made")

HERE = Path(__file__).resolve().parent
_TOTAL = rb"([\d,]+) traces?: "
_TOTAL_BY_FORMAT = {"json": rb'"traces": (\d+)', "oac": rb'"total": (\d+)', "junit": rb'<testsuites .* tests="(\d+)"'}


def options(description: str | None, parts: Sequence[str], on_request: Sequence[str] = ()) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", nargs="+", choices=[*parts, *on_request], default=parts, help="measure only these")
    parser.add_argument("--folder", type=Path, help="keep the inputs and stores here, and use those that it has")
    return parser


class Workbench:
    """A benchmark's folder, with the `trace` commands that are measured in it. Each finds an empty cache."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._cache = folder, folder / "cache"
        self._warm: dict[Path, Path] = {}
        self._start: Path | None = None
        # A project of its own, so that no settings or rules around it count.
        (folder / "evals").mkdir(parents=True, exist_ok=True)
        (folder / "evals/trace.yaml").write_text("")

    def kept(self, name: str, make: Callable[[Path], object]) -> Path:
        """A file or folder that is made only if an earlier run has not left it."""
        if not (self.folder / name).exists():
            self.renew(name, make)
        return self.folder / name

    def renew(self, name: str, make: Callable[[Path], Made]) -> Made:
        """Make a file or folder anew. It gets its name last, so that what a failed run leaves is never reused."""
        final, draft = self.folder / name, self.folder / f"unfinished-{name}"
        for old in (final, draft):
            shutil.rmtree(old, ignore_errors=True)
        made = make(draft)
        draft.rename(final)
        return made

    @contextmanager
    def after_scoring(self, store: Path, traces: int) -> Iterator[None]:
        """Let each command of the block find the cache as one `trace evaluate` of `store` leaves it."""
        if store not in self._warm:
            self.evaluate(store, traces)
            self.keep_cache(store)
        self._start = self._warm[store]
        yield
        self._start = None

    def keep_cache(self, store: Path) -> None:
        """Take the last command for that scoring."""
        self.renew(name := f"cache-of-{store.name}", self._cache.rename)
        self._warm[store] = self.folder / name

    @contextmanager
    def with_file(self, path: Path, content: bytes) -> Iterator[None]:
        before = path.read_bytes() if path.exists() else None
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        try:
            yield
        finally:
            path.unlink() if before is None else path.write_bytes(before)

    def workload(self, traces: int, seed: int = 0) -> Path:
        def write(path: Path) -> None:
            with path.open("wb") as file:
                subprocess.run([sys.executable, HERE / "workload.py", str(traces), str(seed)], stdout=file, check=True)

        return self.kept(f"workload-{traces}{f'-{seed}' * bool(seed)}.jsonl", write)

    def import_into(self, store: Path, log: Path, traces: int) -> Cost:
        check = _expecting(traces, lambda out: _first_number(rb'"added": (\d+)', out))
        return measure(*TRACE, "import", log, "--store", store, "--format", "json", cwd=self.folder, check=check)

    def import_logs(self, store: Path, logs: Path) -> Cost:
        """The cost of importing a folder of real logs, of which some may be broken."""
        command = "import", logs, "--store", store, "--format", "json"
        return measure(*TRACE, *command, cwd=self.folder, statuses=(0, 1, 2))

    def count(self, store: Path) -> int:
        command = [*TRACE, "sql", "SELECT count(*) FROM traces", "--store", str(store), "--format", "csv"]
        return int(subprocess.check_output([*command, "--no-cache"], cwd=self.folder).split()[-1])

    def evaluate(self, store: Path, traces: int, *arguments: str, style: str = "text") -> Cost:
        def count(out: IO[bytes]) -> int | None:
            return _csv_rows(out) if style == "csv" else _first_number(_TOTAL_BY_FORMAT.get(style, _TOTAL), out)

        command = ["evaluate", *arguments, "--store", str(store), "--format", style]
        return self._score(command, (0, 1), _expecting(traces, count))

    def diff(self, store: Path, traces: int, old_rules: Path) -> Cost:
        """The cost of `trace diff`. Some verdict must flip, which is exit status 1."""
        check = _expecting(traces, lambda out: _first_number(_TOTAL, out))
        return self._score(["diff", str(old_rules), "--store", str(store)], (1,), check)

    def _score(self, command: Sequence[str], statuses: Collection[int], check: Callable[[IO[bytes]], None]) -> Cost:
        shutil.rmtree(self._cache, ignore_errors=True)
        if self._start:
            shutil.copytree(self._start, self._cache, copy_function=os.link)
        environment = {**os.environ, "XDG_CACHE_HOME": str(self._cache)}
        return measure(*TRACE, *command, cwd=self.folder, env=environment, statuses=statuses, check=check)


@contextmanager
def open_workbench(folder: Path | None) -> Iterator[Workbench]:
    """Open a workbench in `folder`, or else in a temporary one that is not kept."""
    with tempfile.TemporaryDirectory(prefix="trace-bench-") as temporary:
        yield Workbench((folder or Path(temporary)).resolve())


def megabytes_of(path: Path) -> float:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file()) / 1e6


def _first_number(pattern: bytes, lines: Iterable[bytes]) -> int | None:
    found = next(filter(None, map(re.compile(pattern).search, lines)), None)
    return int(found[1].replace(b",", b"")) if found else None


def _csv_rows(out: IO[bytes]) -> int:
    csv.field_size_limit(sys.maxsize)  # one cell holds all of a trace's violations
    return sum(1 for _ in csv.reader(line.decode() for line in out)) - 1


def _expecting(traces: int, count: Callable[[IO[bytes]], int | None]) -> Callable[[IO[bytes]], None]:
    def check(out: IO[bytes]) -> None:
        if (found := count(out)) != traces:
            sys.exit(f"The command should report {traces} traces, but reports {found}.")

    return check
