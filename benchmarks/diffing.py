"""A benchmark of `trace diff` with one rule changed, beside the two full scorings that it replaces."""

import statistics

from measuring import TRACE, measure
from offline import ROOT

_REPEATS = 7
_OLD = "evals/examples/forgetful"


def seconds(*arguments: str) -> float:
    return measure(*TRACE, *arguments, "--no-cache", "--store", "traces", cwd=ROOT, statuses=(0, 1)).seconds


if __name__ == "__main__":
    rounds = [
        (seconds("evaluate", "--rules-dir", _OLD) + seconds("evaluate"), seconds("diff", _OLD)) for _ in range(_REPEATS)
    ]
    twice, diff = map(statistics.median, zip(*rounds, strict=True))
    print(f"evaluate twice {twice:.2f} s, diff {diff:.2f} s: {twice / diff:.1f} times faster")
