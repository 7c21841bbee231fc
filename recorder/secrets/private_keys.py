"""Private keys, whole or in part, whatever stands before and between their lines.

A key is a chain of runs of base64 that begins or ends with a sign of being private.
"""

import re
from collections.abc import Iterator

from recorder.secrets.finder import Find, Finder
from recorder.secrets.names import Role
from recorder.secrets.places import SecretPlace
from recorder.secrets.words import NOISE, decoded, spoken_share

# How the bytes begin in PKCS #8, PKCS #1, SEC 1 and OpenSSH's format. Public keys and certificates begin otherwise.
_FIRST_BYTES = (
    r"MII[A-Za-z0-9+/]{3}IBA(?:DANBgkqhkiG|AKC|AKB)|MI[GH][A-Za-z0-9+/]AgE[AB]"
    r"|MHcCAQEE|MC4CAQAwBQYDK2V|b3BlbnNzaC1rZXktdjE"
)
_ENCODED_ARMOUR = "LS0tLS1CRUdJTi"
_LINK = re.compile(
    r"(?P<armour>-{4,5} ?(?P<side>BEGIN|END) (?P<what>[A-Z0-9 ]{1,40}?) ?-{4,5})|(?P<putty>Private-Lines: \d+)"
    r"|(?<![A-Za-z0-9+/])\+?(?P<run>[A-Za-z0-9+/]{20,}={0,2})"
)
_BEGINS_A_KEY = re.compile(_FIRST_BYTES)
_HEADER = re.compile(r"(?:Proc-Type|DEK-Info|Version|Comment|Charset|Subject): ")
_CODE_OR_PROSE = re.compile(r"[a-z]{2} [a-z]{2}|[{}]|\w\(")
_LAST_LINE = re.compile(r"""[ "',+\r]{0,9}\n[^\n]{0,200}?(?<![A-Za-z0-9/])([A-Za-z0-9+/]{2,19}={0,2})(?=["'\r\n]|\Z)""")
_WIDEST_GAP, _MOST_LINES = 1200, 8


def _find(text: str) -> Iterator[Find]:
    start = end = -1  # of the chain
    is_private = has_material = False
    for link in _LINK.finditer(text):
        run = link["run"]
        if run and not _is_material(run):
            continue
        goes_on = start >= 0 and _is_between_lines(text, end, link.start())
        if link["side"] == "END" and _is_private(link["what"]) and goes_on and has_material:
            yield Find(start, link.end(), "private-key")
            start, is_private, has_material = -1, False, False
            continue
        if not (run and goes_on):
            if is_private and has_material:
                yield _cut_short(text, start, end)
            start, has_material = link.start("run") if run else link.end() + 1 if link["putty"] else link.start(), False
            is_private = bool(link["putty"]) or (link["side"] == "BEGIN" and _is_private(link["what"]))
        if run and not is_private and _begins_a_key(run):
            start, is_private = link.start("run"), True
        end, has_material = link.end(), has_material or bool(run)
    if is_private and has_material:
        yield _cut_short(text, start, end)


def _is_private(label: str) -> bool:
    return "PRIVATE KEY" in label or "SECRET KEY" in label


def _is_material(run: str) -> bool:
    return not (run.islower() or run.isupper() or run.isdecimal()) and spoken_share(run[:100]) < 0.7


def _begins_a_key(run: str) -> bool:
    if run.startswith(_ENCODED_ARMOUR):
        return any(_is_private(decoded(run[:length]) or "") for length in (32, 36, 40, 48))
    return len(run) >= 40 and bool(_BEGINS_A_KEY.match(run))


def _is_between_lines(text: str, start: int, end: int) -> bool:
    """Whether `text[start:end]` can stand between two lines of one key."""
    if end - start > _WIDEST_GAP:
        return False
    whole_lines = text[start:end].split("\n")[1:-1]
    return len(whole_lines) <= _MOST_LINES and all(
        _HEADER.search(line) or not _CODE_OR_PROSE.search(line) for line in whole_lines
    )


def _cut_short(text: str, start: int, end: int) -> Find:
    """The key without an end, with its last line if that is too short to be a run."""
    last = None if text[end - 1] == "=" else _LAST_LINE.match(text, end)
    is_of_the_key = last and (last[1].endswith("=") or re.search(NOISE, last[1])) and not _CODE_OR_PROSE.search(last[0])
    return Find(start, last.end() if last and is_of_the_key else end, "private-key")


_WEB_KEY = SecretPlace("", r'"(?:d|p|q|dp|dq|qi|k)": ?"([\w-]{22,})"', Role.KEY, "private-key")
WEB_KEYS = Finder(r'kty\\*"', lambda text: _WEB_KEY.find(text) if '"kty"' in text else ())
FINDER = Finder(f"(?:PRIVATE|SECRET) KEY|Private-Lines: |{_ENCODED_ARMOUR}|{_FIRST_BYTES}", _find)
