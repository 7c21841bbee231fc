"""The folders of a recording and of its replay as labels, and the aliases from one run's names to the other's."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, partial

Places = Mapping[str, str]  # a run's folders, by what each is for

_ONLY_MASKED = ("home", "root")  # never aliased: a reply must not be pointed at real files
_END_OF_PATH = r"(?![\w-]|\.\w)"


class Masks:
    """The masks for the two runs' folders, and the aliases for those and for ids.

    `recorded` and `live` mask a text of that run. Both mask the other run's folders too, since a file that both read
    may name them.
    """

    def __init__(self, recorded: Places, live: Places) -> None:
        old_labels, new_labels = _labels(recorded), _labels(live)
        # What the recording did in the original folder, the replay does in the project's copy.
        self._aliases = {
            old: new
            for name, folder in recorded.items()
            if name not in _ONLY_MASKED and (target := live.get("project" if name == "original" else name))
            for old, new in _spellings(folder, target, recorded.get("home"))
            if old != new
        }
        self.recorded = cache(partial(_replaced, (old_labels, new_labels)))
        self.live = cache(partial(_replaced, (new_labels, old_labels)))
        self.sides = self.recorded, self.live

    @property
    def has_aliases(self) -> bool:
        return bool(self._aliases)

    def translate(self, text: str) -> str:
        """A recorded reply's text, with this run's folders and ids."""
        return _replaced([self._aliases], text)

    def learn(self, aliases: Mapping[str, str]) -> None:
        """Have these live ids replace the recorded ones, unless others do already."""
        self._aliases = {**aliases, **self._aliases}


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


def _replaced(tables: Sequence[dict[str, str]], text: str) -> str:
    """`text` with the tables' keys replaced, in one pass. At one place the first table wins, then the longest key."""
    found = [key for table in tables for key in sorted(table, key=len, reverse=True) if key in text]
    if not found:
        return text
    merged = {key: value for table in reversed(tables) for key, value in table.items()}
    # `/app` is also the end of `src/app`. A longer path is taken wherever it stands, as in `-I/home/me/app`.
    patterns = (("" if key.count("/") > 1 else r"(?<![\w.-])") + re.escape(key) for key in found)
    return re.sub(f"(?:{'|'.join(patterns)}){_END_OF_PATH}", lambda key: merged[key[0]], text)
