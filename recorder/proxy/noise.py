"""Noise: the differences between two runs' texts that are shown to come from the runs themselves.

Two lines are twins if they differ only in words that can vary, such as times and ids. Each such difference then needs
evidence: a time lies within its run, a hash is that of a commit made in this one, an id was given out by the agent.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import Literal, NamedTuple

from recorder.proxy.clock import DURATION, MOMENT, RunPeriod

# Who wrote a text. The `agent` is the program around the model, a `maker` is a call that gives out new ids, and
# `commit` is a line that runs `git commit`.
Source = Literal["file", "output", "maker", "commit", "prompt", "agent"]

# The agent's own: OpenCode's saved output, sessions and the like; the proxy; a temporary file; Claude Code's requests,
# subagents, background commands and plans.
_OWN_IDS = (
    r"""(?:(?<![^\s"'`=(>])/|<[a-z]+>(?<!<path>))[^\s"'`<>]*/tool-output/tool_\w+"""
    r"|(?:127\.0\.0\.1|localhost):\d{4,5}/[0-9a-f]{32}\b"
    r"|(?<=/)tmp(?:\.[A-Za-z0-9]{10}|[a-z0-9_]{8})\b|(?<=/)pytest-\d+(?=/)"
    r"|(?<=cch=)[0-9a-f]+|(?:(?<=agentId: )|(?<=to: ')|(?<=tasks/)|(?<=<task-id>))a[0-9a-f]{16}\b"
    r"|(?:(?<=with ID: )|(?<=tasks/)|(?<=results/)|(?<=<task-id>))b[0-9a-z]{8}\b"
    r"|(?<=/plans/)[a-z]+(?:-[a-z0-9]+){2,}\.md\b"
    # Codex's running commands, and its older outputs
    r"|(?:(?<=with session ID )|(?<=session_id.)|(?<=session_id..)|(?<=session_id...))\d{4,6}\b"
    r"|\b\d{4,6}(?=[^<\n]{0,200}</command_sessions>)"
    r'|(?<=^  "duration_seconds": )[\d.]+'
)
_IDS = (
    r"\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b|\b[a-z]{2,10}[_-](?=[A-Za-z]*+\d)[A-Za-z0-9]{20,}+\b"
    r"|(?:127\.0\.0\.1|localhost):\d{5}\b"
)
_MACHINE = (
    r"(?<=\bPlatform: )\w+$|(?<=\bOS: )\w+(?=, Shell)|(?<=\bShell: )[\w/]+$|(?<=OS Version: ).+"
    r"|(?<=<shell>)\w+(?=</shell>)|(?<=<timezone>)[^<]+"
    r"|(?<=Workspace root folder: ).+|(?<=Is directory a git repo: )\w+"  # a copy is always a repository of its own
)
# Of `ls -l`, all but the mode, a file's size and the name depends on the checkout.
_LISTED_AT = r"(?:\w{3} +\d\d?|\d\d? \w{3}|\d{4}-\d\d-\d\d) +(?:\d\d:\d\d(?::[\d.]+ [+-]\d{4})?|\d{4})(?= )"
_LISTED = re.compile(
    rf"^(?:(d[rwxsStT-]{{9}})\S?(?: +\S+){{4}}|([-l][rwxsStT-]{{9}})\S?(?: +\S+){{3}} +(\S+)) +{_LISTED_AT}"
)
_KINDS = {
    "own": _OWN_IDS,
    "id": _IDS,
    "machine": _MACHINE,
    "moment": MOMENT,
    "duration": rf"{DURATION}|(?:(?<=duration_ms.)|(?<=duration_ms..)|(?<=duration_ms...))\d[\d.]*",
    "hash": r"\b[0-9a-f]{7,40}\b",
}
_WORD = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()), re.MULTILINE)
_YEAR = re.compile(r"\b(?:[A-Z][a-z]+ )?20\d\d\b")
_SAYS_TODAY = re.compile(r"(?i)(?:today(?:'s date)?|current.?(?:date|time)\w*|time now)(?: is)?\W{1,4}$")
# The lines in which test runners, build tools and `time` say how long they took; `§` is the duration.
_TIMING = re.compile(
    r"\b(?:\d+ (?:passed|failed|skipped|errors?|warnings?|deselected|x\w+ed)|no tests ran|Ran \d+ tests?) in §"
    r"|(?:; finished|target\(s\)|audited \d+ packages?) in §|^(?:real|user|sys)\s+§$|^(?:ok|FAIL)\s+\S+\s+§"
    r"|^\s*(?:[✓✔✖✕▶]|--- [A-Z]+:|PASS |FAIL |\d+ passing|\(pass\)).* [(\[]?§[)\]]?$"
    r"|^Time: {2,}§|^ +Duration {2}|^Ran \d+ tests? across"
)
# Any other program's words for a time that it has measured.
_ELAPSED = re.compile(
    r"(?i)\b(?:took|elapsed(?: time)?|duration(?:_ms)?|(?:\w+ed|done|ran|built|ready)\b.{0,80} in)\W*§"
    r"|§ (?:ago|elapsed)\b"
)
_JUST_COMMITTED = re.compile(r"^\[[^\]]+ §\] ")
_MOST_TWINS, _CONTEXT = 50, 300


class _Shaped(NamedTuple):
    """A line with its `shape`, in which each of its `words` that can vary is a `§`."""

    text: str
    shape: str
    words: list[re.Match[str]]


def blurred(text: str, keeps: Callable[[re.Match[str]], bool] = lambda _: False) -> str:
    """`text` with a label for each word that can vary, whether or not it does, except those that it `keeps`."""
    return _WORD.sub(lambda word: word[0] if keeps(word) else "<varies>", text)


class Noise:
    """The judge of what differs between a recording and its replay.

    `is_new_commit` tells whether a hash is that of a commit made in the replay, or for its copy.
    """

    def __init__(self, recorded: RunPeriod | None, live: RunPeriod, is_new_commit: Callable[[str], bool]) -> None:
        self._periods, self._is_new_commit = (recorded, live), is_new_commit
        self._given_out: set[tuple[str, str]] = set()

    def note_ids(self, old: str, new: str) -> None:
        """Note that each run made one of these ids for the same thing."""
        self._given_out.add((old, new))

    def is_content(self, word: re.Match[str]) -> bool:
        """Whether a word in a prompt makes it another prompt if it changes, as a deadline or a timeout does."""
        if word.lastgroup != "moment":
            return word.lastgroup in ("duration", "hash")
        is_recent = any(period and period.is_near(word[0]) for period in self._periods)
        return not is_recent and not _SAYS_TODAY.search(word.string, max(0, word.start() - 40), word.start())

    def without(self, old: list[str], new: list[str], source: Source) -> tuple[list[str], dict[str, str]]:
        """The `old` lines with each that differs only by noise as it is in `new`, and the ids that differ in twins."""
        plain = _plain(source, "\n".join(new))
        twins: dict[str, list[_Shaped]] = defaultdict(list)
        for line in (_line(text, plain) for text in new):
            twins[line.shape].append(line)
        lines, aliases = [], dict[str, str]()
        for text in old:
            if alike := twins.get((line := _line(text, plain)).shape):
                quiet = next((twin for twin in alike[:_MOST_TWINS] if self._is_noise(line, twin, source)), None)
                alike.remove(twin := quiet or alike[0])
                ids = {a[0]: b[0] for a, b in _differing(line, twin) if a.lastgroup in ("own", "id", "hash")}
                self._given_out.update(ids.items() if quiet else ())
                aliases |= ids if quiet or source != "file" else {}
                text = twin.text if quiet else text
            lines.append(text)
        return lines, aliases

    def _is_noise(self, old: _Shaped, new: _Shaped, source: Source) -> bool:
        return all(self._varies(one, other, source) for one, other in _differing(old, new))

    def _varies(self, old: re.Match[str], new: re.Match[str], source: Source) -> bool:
        kinds, sides = {old.lastgroup, new.lastgroup}, list(zip(self._periods, (old[0], new[0]), strict=True))
        before = new.string[max(0, new.start() - _CONTEXT) : new.start()]
        line = f"{before}§{new.string[new.end() : new.end() + _CONTEXT]}"
        if (old[0], new[0]) in self._given_out:
            return True
        if kinds == {"moment"}:
            is_today = source in ("agent", "prompt") and _SAYS_TODAY.search(before)
            return bool(is_today) or all(period is None or period.holds(word) for period, word in sides)
        if kinds == {"duration"}:
            fits = source != "file" and all(not period or period.outlasts(word) for period, word in sides)
            is_subagent_s = source in ("maker", "agent") and "duration_ms" in before
            return bool(_TIMING.search(line) or is_subagent_s or (fits and _ELAPSED.search(line)))
        if kinds == {"id"}:  # the agent names its folders for a session after it
            return source == "maker" or (source == "agent" and before.endswith("/"))
        if kinds == {"machine"}:
            return source == "agent"
        if kinds == {"own"}:
            return source != "file" or not new[0].startswith("tmp")
        return bool(source == "commit" and _JUST_COMMITTED.match(line)) or self._is_new_commit(new[0])


def _plain(source: Source, text: str) -> Callable[[str], str]:
    """The change that takes from a line of `text` what varies by where it stands, whatever its value."""
    if source == "agent" and re.search("current (?:year|month) is", text):
        return lambda line: _YEAR.sub("<year>", line)
    if source != "file" and any(map(_LISTED.match, text.split("\n"))):
        return lambda line: re.sub(r"^total \S+$", "total", _LISTED.sub(r"\1\2 \3", line))
    return str


def _line(text: str, plain: Callable[[str], str]) -> _Shaped:
    return _Shaped(text, _WORD.sub("§", rest := plain(text)), list(_WORD.finditer(rest)))


def _differing(old: _Shaped, new: _Shaped) -> list[tuple[re.Match[str], re.Match[str]]]:
    return [(one, other) for one, other in zip(old.words, new.words, strict=False) if one[0] != other[0]]
