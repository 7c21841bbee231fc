"""Ids for the traces of a source that has none, or none that is unique."""

import hashlib
import json
from collections.abc import Iterable, Iterator


def content_id(value: object) -> str:
    return next(prefix_ids(value, ()))


def prefix_ids(start: object, steps: Iterable[object]) -> Iterator[str]:
    """A hash of `start`, and then one of all up to each step."""
    digest = hashlib.sha256(json.dumps(start, sort_keys=True).encode())
    yield digest.hexdigest()[:24]
    for step in steps:
        digest.update(json.dumps(step, sort_keys=True).encode())
        yield digest.hexdigest()[:24]


def growing_id(prefixes: Iterable[str], earlier: set[str]) -> str:
    """The hash of the whole, unless the same file gave a beginning of it before. That id is taken out of `earlier`."""
    whole = inherited = ""
    for whole in prefixes:
        inherited = whole if whole in earlier else inherited
    earlier.discard(inherited)
    return inherited or whole
