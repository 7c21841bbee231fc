"""Times two ways to a verdict on the sample cases: running them, and scoring their stored traces."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from offline import ROOT, environment

_REPEATS = 5


def seconds(scratch: Path, *arguments: str) -> float:
    command = [sys.executable, "-m", "tracecli", *arguments, "--store", str(scratch / "store")]
    began = time.perf_counter()
    subprocess.run(command, cwd=ROOT, env=environment(scratch / "home"), stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        recording = seconds(Path(folder), "record", "--scripted")
        scoring = statistics.median(seconds(Path(folder), "evaluate") for _ in range(_REPEATS))
    print(f"record {recording:.1f} s, evaluate {scoring:.2f} s: {recording / scoring:.0f} times faster")
