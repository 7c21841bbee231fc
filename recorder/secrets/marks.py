"""The mark that stands in place of a secret."""

import re

from tracestore.model.events import MARK

MARKS = re.compile(r"(\[REDACTED:[a-z-]+\])")


def mark(kind: str) -> str:
    return f"{MARK}{kind}]"
