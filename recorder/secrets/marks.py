"""The mark that stands in place of a secret."""

import re

MARK = "[REDACTED:"
MARKS = re.compile(r"(\[REDACTED:[a-z-]+\])")


def mark(kind: str) -> str:
    return f"{MARK}{kind}]"
