"""Times `trace diff` with one rule changed, beside the two full scorings that it replaces."""

import statistics
import subprocess
import sys
import time

from offline import ROOT

_REPEATS = 7
_OLD = "evals/examples/forgetful"


def seconds(*arguments: str) -> float:
    command = [sys.executable, "-m", "tracecli", *arguments, "--store", "traces"]
    began = time.perf_counter()
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.DEVNULL)
    if done.returncode > 1:
        sys.exit(done.returncode)
    return time.perf_counter() - began


if __name__ == "__main__":
    rounds = [
        (seconds("evaluate", "--rules-dir", _OLD) + seconds("evaluate"), seconds("diff", _OLD)) for _ in range(_REPEATS)
    ]
    twice, diff = map(statistics.median, zip(*rounds, strict=True))
    print(f"evaluate twice {twice:.2f} s, diff {diff:.2f} s: {twice / diff:.1f} times faster")
