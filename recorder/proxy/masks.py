"""Masks for what differs between any two runs: their folders, the date, ids, and the like."""

import re
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from functools import cache, partial
from typing import Literal

Places = Mapping[str, str]  # a run's folders, by what each is for
# In a `file`, ids are content. In a `shell`'s output, any date, duration or commit is likely to be of the run itself.
Source = Literal["file", "text", "shell"]

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?"
_DATE = re.compile(
    rf"\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? +)?"
    rf"(?P<day>\d{{4}}[-/]\d\d[-/]\d\d|\d\d?[/.]\d\d?[/.]\d{{4}}|\d\d? {_MONTH},? \d{{4}}"
    rf"|{_MONTH} +\d\d?(?:,? +\d{{4}}| +{_CLOCK}(?:(?: [AP]M)?(?: [A-Z]{{3,5}}| [+-]\d{{2,4}})? \d{{4}}(?![\w.-]))?))"
    rf"(?:(?:T|,? +|,? at ){_CLOCK}(?: ?[AP]M)?)?(?:Z| ?[+-]\d\d:?\d\d| UTC| GMT)?(?!\d)"
)
_SAYS_TODAY = re.compile(r"(?i)(?:today|\bnow\b|current.?(?:date|time)|^\W*date:).{0,20}$")
_STATED_TIME = re.compile(rf"(?i)((?:current time|time now)(?: is)?\W{{1,3}}|duration_ms\W{{1,3}})(?:{_CLOCK}|[\d.]+)")
_UNIX_TIME = re.compile(r"(?<![\w.])(\d{10})(?:\d{3}|\.\d+)?\b")
_LISTED_FILE = re.compile(r"(?m)^(?:(d[rwxsStT-]{9})\S?(?: +\S+){4}|([-l][rwxsStT-]{9})\S?(?: +\S+){3} +(\d+))")
# A reply may quote one of these, and must then quote this run's.
_SAVED_OUTPUT = r"""(?:(?<![^\s"'`=(>])/|<[a-z]+>(?<!<path>))[^\s"'`<>]*/tool-output/tool_\w+"""
_IDS = _SAVED_OUTPUT + (
    r"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"
    r"|\b[a-z]{2,10}[_-](?=[A-Za-z]*+\d)[A-Za-z0-9]{20,}+\b"
    r"|(?:127\.0\.0\.1|localhost):\d{5}(?:/[0-9a-f]{16,})?"
    r"|(?<=/)tmp(?:\.[A-Za-z0-9]{10}|[a-z0-9_]{8})\b"
    # Claude Code's: of a request, a subagent, and a background command or its saved output
    r"|(?<=cch=)[0-9a-f]+|\ba[0-9a-f]{16}\b|(?:(?<=ID: )|(?<=tasks/)|(?<=results/)|(?<=<task-id>))b[0-9a-z]{8}\b"
)
# A commit's short hash can be all digits.
_HASHES = r"\b(?=\d*+[a-f])(?=[a-f]*+\d)(?:[0-9a-f]{40}|[0-9a-f]{7,20})\b|^[0-9a-f]{7}(?= \S)|(?<= )[0-9a-f]{7}(?=\])"
_ID = {"file": re.compile(_SAVED_OUTPUT), "text": re.compile(_IDS), "shell": re.compile(f"(?m){_IDS}|{_HASHES}")}
_MACHINE = re.compile(
    r"(?m)(?<=\bPlatform: )\w+$|(?<=\bOS: )\w+(?=, Shell)|(?<=\bShell: )[\w/]+$|(?<=OS Version: ).+"
    r"|(?<=Workspace root folder: ).+|(?<=Is directory a git repo: )\w+"  # a copy is always a repository of its own
    r"|(?<=^Chunk ID: )\w+$|(?<=^Wall time: ).+"  # above each of Codex's outputs
)
_TIMES = re.compile(
    rf"(?<![\w:.]){_CLOCK}(?![\w:])|\b\d++(?:\.\d++)? ?ms\b|\b\d++(?:m\d++)?\.\d++ ?(?:s|secs?|seconds)\b"
    r"|(?<=\bin )\d+s\b"
)
_YEAR = re.compile(rf"\b(?:{_MONTH} )?20\d\d\b")
_ONLY_MASKED = ("home", "root")  # never aliased: a reply must not be pointed at real files
_END_OF_PATH = r"(?![\w-]|\.\w)"


class Masks:
    """The masks for comparing a recording with its replay, and the aliases from one run's names to the other's.

    `recorded` and `live` mask a text of that run, given its source.
    """

    def __init__(self, recorded: Places, live: Places, days: Iterable[date]) -> None:
        self._days = {tuple(sorted((day + timedelta(n)).timetuple()[:3])) for day in days for n in (-1, 0, 1)}
        sides = [_labels(places) for places in (recorded, live)]
        # What the recording did in the original folder, the replay does in the project's copy.
        self._aliases = {
            old: new
            for name, folder in recorded.items()
            if name not in _ONLY_MASKED and (target := live.get("project" if name == "original" else name))
            for old, new in _spellings(folder, target, recorded.get("home"))
            if old != new
        }
        self.recorded = cache(partial(self._mask, sides[0], sides[1]))
        self.live = cache(partial(self._mask, sides[1], sides[0]))

    @property
    def has_aliases(self) -> bool:
        return bool(self._aliases)

    def translate(self, text: str) -> str:
        """A recorded reply's text, with this run's folders and ids."""
        return _replaced(text, self._aliases)

    def learn(self, recorded: str, live: str, source: Source) -> None:
        """Learn aliases from lines that are alike but for their ids: the live ids replace the recorded ones."""
        lines = defaultdict(list)
        for line in filter(_ID[source].search, live.split("\n")):
            lines[self.live(line, source)].append(line)
        for line in filter(_ID[source].search, recorded.split("\n")):
            if twins := lines[self.recorded(line, source)]:
                pairs = zip(_ID[source].findall(line), _ID[source].findall(twins.pop(0)), strict=False)
                self._aliases = {old: new for old, new in pairs if old != new} | self._aliases

    def _mask(self, own: dict[str, str], other: dict[str, str], text: str, source: Source) -> str:
        """`text` with a label in place of each part that varies.

        The other run's folders are masked too, since a file that both read may name them.
        """
        text = _replaced(text, own, other)
        text = _MACHINE.sub("<machine>", _ID[source].sub("<id>", text))
        text = _DATE.sub(lambda found: "<date>" if source == "shell" or self._is_now(found) else found[0], text)
        text = _UNIX_TIME.sub(lambda found: "<date>" if self._is_recent(int(found[1])) else found[0], text)
        text = _STATED_TIME.sub(r"\1<time>", text)
        if "current year is" in text or "current month is" in text:
            text = _YEAR.sub("<date>", text)
        if source == "shell" and _LISTED_FILE.search(text):  # `ls -l`, less owners and what depends on the file system
            text = re.sub(r"(?m)^total \d+$", "total", _LISTED_FILE.sub(r"\1\2 \3", text))
        return _TIMES.sub("<time>", text) if source == "shell" else text

    def _is_recent(self, second: int) -> bool:
        return tuple(sorted(time.gmtime(second)[:3])) in self._days

    def _is_now(self, found: re.Match[str]) -> bool:
        """Whether a date is that of either run, or is stated as today's.

        Any other, such as a deadline in a prompt or a file, is content, and a change to it is drift.
        """
        numbers = [*map(int, re.findall(r"\d+", found["day"]))]
        numbers += [number for number, month in enumerate(_MONTHS, 1) if month in found["day"]]
        before = found.string[max(0, found.start() - 60) : found.start()].rpartition("\n")[2]
        return tuple(sorted(numbers)) in self._days or bool(_SAYS_TODAY.search(before))


def _labels(places: Places) -> dict[str, str]:
    """The label for each spelling of a run's folders. Where two are the same folder, the first names it."""
    labels = {name: "<project>" if name == "original" else f"<{name}>" for name in places}
    return {
        spelling: labels[name]
        for name, folder in reversed(list(places.items()))
        for spelling, _ in _spellings(folder, folder, places.get("home"))
    }


def _spellings(folder: str, other: str, home: str | None) -> list[tuple[str, str]]:
    """The ways to write `folder`, each with the same for `other`."""
    if not folder.strip("/"):
        return []
    pairs = [(folder.replace(" ", "\\ "), other.replace(" ", "\\ ")), (folder, other)]
    if home and folder.startswith(f"{home}/"):
        pairs += [(start + folder.removeprefix(home), other) for start in ("~", "$HOME", "${HOME}")]
    if folder.count("/") > 1:  # as Claude Code names a project's folder of notes
        pairs.append((re.sub(r"[\W_]", "-", folder), re.sub(r"[\W_]", "-", other)))
    return pairs


def _replaced(text: str, *tables: dict[str, str]) -> str:
    """`text` with the tables' keys replaced, in one pass. At one place the first table wins, then the longest key."""
    found = [key for table in tables for key in sorted(table, key=len, reverse=True) if key in text]
    if not found:
        return text
    merged = {key: value for table in reversed(tables) for key, value in table.items()}
    # `/app` is also the end of `src/app`. A longer path is taken wherever it stands, as in `-I/home/me/app`.
    patterns = (("" if key.count("/") > 1 else r"(?<![\w.-])") + re.escape(key) for key in found)
    return re.sub(f"(?:{'|'.join(patterns)}){_END_OF_PATH}", lambda key: merged[key[0]], text)
