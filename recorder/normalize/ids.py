"""Trace ids: the usual shape of a source's own, and ours for a source that has none that is unique."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def content_id(value: object) -> str:
    return next(prefix_ids(value, ()))


def prefix_ids(start: object, steps: Iterable[object]) -> Iterator[str]:
    """A hash of `start`, and then for each step a hash of everything up to it."""
    digest = hashlib.sha256(json.dumps(start, sort_keys=True).encode())
    yield digest.hexdigest()[:24]
    for step in steps:
        digest.update(json.dumps(step, sort_keys=True).encode())
        yield digest.hexdigest()[:24]


def growing_id(prefixes: Iterable[str], earlier: set[str]) -> str:
    """The id of a log that may grow: that of a prefix which the same file gave before, else the hash of the whole.

    An id that is used again is taken out of `earlier`.
    """
    whole = inherited = ""
    for whole in prefixes:
        inherited = whole if whole in earlier else inherited
    earlier.discard(inherited)
    return inherited or whole
