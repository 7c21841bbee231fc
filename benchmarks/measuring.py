"""The measurement of whole processes: their time, start-up included, and their peak memory."""

import os
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

import psutil

TRACE = (sys.executable, "-m", "tracecli")
_SAMPLING_SECONDS = 0.25
_PARSE_FOLDER = """
import contextlib, json, pathlib, sys
for file in filter(pathlib.Path.is_file, pathlib.Path(sys.argv[1]).rglob("*.json*")):
    for text in file.open("rb") if file.suffix == ".jsonl" else [file.read_bytes()]:
        with contextlib.suppress(ValueError):
            json.loads(text)
"""


class Cost(NamedTuple):
    """The wall time and peak memory of one command."""

    seconds: float
    megabytes: float


def measure(
    *command: str | Path,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    statuses: Collection[int] = (0,),
    check: Callable[[IO[bytes]], object] = lambda _: None,
) -> Cost:
    """Run a command and return its cost, or exit if it fails.

    `check` reads as much of its output as it needs; the rest is thrown away.
    Linux starts a child's peak at its parent's, so the calling process must stay small.
    """
    began = time.perf_counter()
    with subprocess.Popen(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        assert process.stdout
        ended, peaks = threading.Event(), list[int]()
        threading.Thread(target=_sample_memory, args=[process.pid, ended, peaks], daemon=True).start()
        try:
            check(process.stdout)
        finally:
            while process.stdout.read(1 << 20):
                pass
            _, status, usage = os.wait4(process.pid, 0)
            seconds, process.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
            ended.set()
            if process.returncode not in statuses:
                sys.exit(f"Exit status {process.returncode}: {' '.join(map(str, command))}")
    peaks.append(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
    return Cost(seconds, max(peaks) / 1e6)


def parsing(file: Path) -> Cost:
    """The cost for Python only to `json.loads` each line of `file`."""
    return measure(
        sys.executable, "-c", "import json, sys\nfor line in open(sys.argv[1], 'rb'): json.loads(line)", file
    )


def parsing_folder(folder: Path) -> Cost:
    """The same for a folder: each line of its `.jsonl` files, and each `.json` file."""
    return measure(sys.executable, "-c", _PARSE_FOLDER, folder)


def side_by_side(runs: Mapping[str, Callable[[], Cost]], rounds: int) -> dict[str, Cost]:
    """The median cost of each run. They take turns, so that a change in the machine's load falls on all alike."""
    costs = [{name: run() for name, run in runs.items()} for _ in range(rounds)]
    return {name: Cost(*map(statistics.median, zip(*(each[name] for each in costs), strict=True))) for name in runs}


def print_heading(*columns: str) -> None:
    """Print the heading of a Markdown table."""
    print_row(columns)
    print_row(["---"] * len(columns))


def print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def _sample_memory(pid: int, ended: threading.Event, totals: list[int]) -> None:
    """Add samples of the memory of a process and its children to `totals`, until it has `ended`.

    The system's own peak is that of the largest process alone, which would hide the memory of workers.
    """
    while not ended.wait(_SAMPLING_SECONDS):
        with suppress(psutil.Error):
            top = psutil.Process(pid)
            totals.append(sum(each.memory_info().rss for each in (top, *top.children(recursive=True))))
