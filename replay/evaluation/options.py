"""The options of an evaluation, and the forms that the public functions take their arguments in."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tracestore import Store

StrPath = str | os.PathLike[str]


def as_store(store: Store | StrPath | None) -> Store:
    return store if isinstance(store, Store) else Store(store)


class EvaluateOptions(NamedTuple):
    """The options of `trace evaluate`, besides those that select traces."""

    rules: Sequence[str]
    profile: str | None
    rules_dirs: Sequence[Path]
    strict: bool
    allow_empty: bool
    baseline: Path | None
    update_baseline: bool
    figures: bool
    ray: str | None
