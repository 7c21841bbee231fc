"""Helpers for code that reads both local files and files in a bucket."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard

from tracestore.backends.files import StoreFile

if TYPE_CHECKING:
    from tracestore.backends.s3.files import BucketFile


def local_copies(files: Sequence[StoreFile]) -> AbstractContextManager[Sequence[StoreFile]]:
    """A context that gives `files` in a form that is cheap to read whole, again and again: remote ones downloaded."""
    if not are_remote(files):
        return nullcontext(files)
    from tracestore.backends.s3.files import downloaded

    return downloaded(files)


def are_remote(files: Sequence[StoreFile]) -> "TypeGuard[Sequence[BucketFile]]":
    return bool(files) and not isinstance(files[0], Path)
