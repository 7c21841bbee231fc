"""A folder for a benchmark's inputs and stores, and `trace` commands on them that must get through every trace."""

import argparse
import csv
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeVar

from measuring import TRACE, Cost, measure

Made = TypeVar("Made")

HERE = Path(__file__).resolve().parent
_TOTAL = rb"([\d,]+) traces?: "
_TOTAL_BY_FORMAT = {"json": rb'"traces": (\d+)', "oac": rb'"total": (\d+)', "junit": rb'<testsuites .* tests="(\d+)"'}


def options(description: str | None, parts: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="measure only these")
    parser.add_argument("--folder", type=Path, help="keep the inputs and stores here, and use those that it has")
    return parser


class Workbench:
    """A benchmark's folder, with the `trace` commands that are measured in it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # A project of its own, so that no settings or rules around it count.
        (folder / "evals").mkdir(parents=True, exist_ok=True)
        (folder / "evals/trace.yaml").touch()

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

    def workload(self, traces: int) -> Path:
        def write(path: Path) -> None:
            with path.open("wb") as file:
                subprocess.run([sys.executable, HERE / "workload.py", str(traces)], stdout=file, check=True)

        return self.kept(f"workload-{traces}.jsonl", write)

    def import_into(self, store: Path, log: Path, traces: int) -> Cost:
        check = _expecting(traces, lambda out: _first_number(rb'"added": (\d+)', out))
        return measure(*TRACE, "import", log, "--store", store, "--format", "json", cwd=self.folder, check=check)

    def evaluate(self, store: Path, traces: int, *arguments: str, style: str = "text") -> Cost:
        def count(out: IO[bytes]) -> int | None:
            return _csv_rows(out) if style == "csv" else _first_number(_TOTAL_BY_FORMAT.get(style, _TOTAL), out)

        command = ["evaluate", *arguments, "--store", str(store), "--format", style]
        return measure(*TRACE, *command, cwd=self.folder, statuses=(0, 1), check=_expecting(traces, count))

    def diff(self, store: Path, traces: int, old_rules: Path) -> Cost:
        """The cost of `trace diff`. Some verdict must flip, which is exit status 1."""
        check = _expecting(traces, lambda out: _first_number(_TOTAL, out))
        return measure(*TRACE, "diff", old_rules, "--store", store, cwd=self.folder, statuses=(1,), check=check)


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
