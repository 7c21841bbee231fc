"""The URL of a store in a bucket. A wrong one is never repeated in an error, since it may hold a secret."""

import re

from tracestore.errors import InputError

SCHEME = "s3://"

_BUCKET = re.compile(r"\w[\w.-]+\w", re.ASCII)
_FORM = "Write it as s3://BUCKET/PREFIX."


def checked(url: str) -> str:
    """`url` in its canonical spelling, with no slash at the end. Raises an `InputError` if it is malformed."""
    scheme, _, rest = url.partition(":")
    if scheme.lower() != "s3":
        raise InputError(f"A store cannot lie at a {scheme}:// URL.", "Name a folder, or s3://BUCKET/PREFIX.")
    if not rest.startswith("//"):
        raise InputError("The store's URL lacks a slash after s3:.", f"{_FORM} In Python, give a str and not a Path.")
    path = rest.removeprefix("//").rstrip("/")
    if "?" in path or re.match(r"[^/]*@|[^/]*:.*@", path):
        remedy = "Set AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION and AWS_ENDPOINT_URL instead."
        raise InputError("The store's URL cannot hold credentials or options.", remedy)
    bucket, *parts = path.split("/")
    if not _BUCKET.fullmatch(bucket):
        raise InputError(
            "The store's URL does not start with a bucket's name.", f"{_FORM} AWS_ENDPOINT_URL names a server."
        )
    if {"", ".", ".."} & {*parts} or "\\" in path or not path.isprintable():
        raise InputError("The store's prefix has an empty part, a part of dots, or an odd character.", _FORM)
    return SCHEME + path
