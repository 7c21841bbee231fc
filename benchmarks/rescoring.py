"""A benchmark of two ways to a verdict on the sample cases: running them, and scoring their stored traces."""

import statistics
import tempfile
from pathlib import Path

from measuring import TRACE, measure
from offline import ROOT, environment

_REPEATS = 5


def seconds(scratch: Path, *arguments: str) -> float:
    return measure(
        *TRACE, *arguments, "--store", scratch / "store", cwd=ROOT, env=environment(scratch / "home")
    ).seconds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        recording = seconds(Path(folder), "record", "--scripted")
        scoring = statistics.median(seconds(Path(folder), "evaluate", "--no-cache") for _ in range(_REPEATS))
    print(f"record {recording:.1f} s, evaluate {scoring:.2f} s: {recording / scoring:.0f} times faster")
