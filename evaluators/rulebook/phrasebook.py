"""Lists of phrases in plain words, each compiled once into a pattern that `says(text, kind)` uses in SQL."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Self

from pydantic import RootModel

from tracestore.config.project import SETTINGS_FILE, Phrases
from tracestore.errors import InputError, suggest
from tracestore.userfiles import yamlfile
from tracestore.userfiles.textfile import read_text

VARIABLES = ("phrase_patterns", "exception_patterns")
_TOKEN = re.compile(r"[()\[\]|]|[^\s()\[\]|]+")
_CLOSERS = {"(": ")", "[": "]"}
_NOTHING = r"\b\B"
_SPECIAL = {"*": r"\S*", "#": r"\d+", "'": "'?", "\u2019": "'?"}
_LEAD_IN = "lead_in"
_FOLDER = re.compile(r"^\^[\w./-]*/")

# Scripts that are written without spaces are left out of the letters, so their phrases match anywhere.
_LETTER = r"\w\x{c0}-\x{dff}"
_ANY_LETTER = rf"{_LETTER}\x{{e00}}-\x{{1fff}}\x{{3040}}-\x{{d7ff}}"
_WIDE_STOPS = r"\x{3001}\x{3002}\x{ff01}\x{ff0c}\x{ff1f}"
_REST_OF_SENTENCE = r"(?:[^.!?\n]|\.\S)*"
# `approved_at`, `error-prone` and `src/remove.ts` are single words.
_WORD_START = rf"(?:^|[^{_LETTER}'/.-]|(?:^|\W)['-]|\.\.)"
_WORD_END = rf"(?:$|[^{_LETTER}'/.-]|[.'/-](?:\W|$))"
_CLAUSE_START = rf"(?:^|\n|[.!?,;:]\**\s|\s-\s|[\x{{2013}}\x{{2014}}{_WIDE_STOPS}])[^{_ANY_LETTER}]*"
_ENDINGS = {
    "$?": rf"[^{_ANY_LETTER}.!\n]*\?",
    "$": rf"[^{_ANY_LETTER}]*(?:$|[\n!?,;:{_WIDE_STOPS}]|\.\s)",
    "?": rf"(?:[^{_LETTER}.!?\n]{_REST_OF_SENTENCE})?\?",
    "": _WORD_END,
}


_PhraseFile = RootModel[dict[str, Phrases]]


@dataclass(frozen=True)
class _Phrase:
    text: str
    source: str = field(compare=False)


@dataclass(frozen=True)
class Kind:
    """A kind of phrase: what it means, its phrases, and the exceptions to them."""

    means: str = field(compare=False)
    phrases: tuple[_Phrase, ...]
    exceptions: tuple[_Phrase, ...]


@dataclass(frozen=True)
class Phrasebook:
    """The kinds of phrase by name, with their compiled patterns."""

    kinds: dict[str, Kind]
    _patterns: dict[str, tuple[str, str]] = field(default_factory=dict, compare=False)

    @classmethod
    def load(cls, files: Sequence[Path], additions: Mapping[str, Phrases]) -> Self:
        """Read the phrase files.

        A later file replaces a kind of an earlier one. The settings' `additions` add to it.
        """
        kinds = {}
        for path in files:
            for name, given in yamlfile.parse(_PhraseFile, read_text(path), str(path)).root.items():
                kinds[name] = Kind(given.means, _split(given.phrases, path), _split(given.exceptions, path))
        for name, given in additions.items():
            if name not in kinds:
                raise InputError(f"{SETTINGS_FILE}: there are no phrases called '{name}'.", suggest(name, kinds))
            kind = kinds[name]
            phrases, exceptions = _split(given.phrases, SETTINGS_FILE), _split(given.exceptions, SETTINGS_FILE)
            kinds[name] = Kind(kind.means, kind.phrases + phrases, kind.exceptions + exceptions)
        return cls(kinds)

    def variables(self, names: Collection[str] | None = None) -> dict[str, dict[str, str]]:
        """The SQL variables that `says` in macros.sql reads: for the kinds among `names`, or for all."""
        chosen = [name for name in self.kinds if names is None or name in (_LEAD_IN, *names)]  # never none
        of_words, of_commands = _Compiler(self.kinds), _Compiler(self.kinds, of_commands=True)
        for name in chosen:
            if name not in self._patterns:
                compiler = of_commands if name.endswith("_command") else of_words
                kind = self.kinds[name]
                phrases, exceptions = compiler.pattern(kind.phrases), compiler.pattern(kind.exceptions, adjacent=True)
                self._patterns[name] = phrases or _NOTHING, exceptions
        return {variable: {name: self._patterns[name][n] for name in chosen} for n, variable in enumerate(VARIABLES)}

    def check(self, trusted: Path) -> None:
        """Refuse a broken phrase, used or not, that comes from outside the folder `trusted`."""
        self.variables(
            {
                name
                for name, kind in self.kinds.items()
                if not all(phrase.source.startswith(str(trusted)) for phrase in kind.phrases + kind.exceptions)
            }
        )


def check_kinds(files: Sequence[Path], phrasebook: Phrasebook, named: Collection[str]) -> None:
    """Refuse a kind that two of one folder's `files` have, or that is nearly another's name and is `named` nowhere."""
    phrases = (phrase.text for kind in phrasebook.kinds.values() for phrase in kind.phrases + kind.exceptions)
    used = {_LEAD_IN, *named, *re.findall(r"<(\w+)>", " ".join(phrases))} & phrasebook.kinds.keys()
    sources: dict[str, Path] = {}
    for path in files:
        for name in sorted(yamlfile.top_keys(path)):
            if sources.setdefault(name, path) != path:
                raise InputError(f"{sources[name]} and {path} both have the phrases '{name}'.", "Keep them in one.")
            if name not in used and (like := get_close_matches(name.lower(), used, n=1, cutoff=0.85)):
                raise InputError(f"{path}: no rule uses the phrases '{name}'.", f"Did you mean '{like[0]}'?")


def _split(lines: list[str], source: Path | str) -> tuple[_Phrase, ...]:
    texts = (text.strip() for line in lines for text in re.split(r"[,\n]", line))
    return tuple(_Phrase(text, str(source)) for text in texts if text)


class _Compiler:
    """A translator from the notation of phrases to regular expressions."""

    def __init__(self, kinds: Mapping[str, Kind], *, of_commands: bool = False) -> None:
        """A phrase `of_commands` begins with a program, so "just" is no lead-in, and a folder before it is left out."""
        self._kinds, self._of_commands = kinds, of_commands
        self._named: dict[str, str | None] = {}

    def pattern(self, phrases: Sequence[_Phrase], *, adjacent: bool = False) -> str:
        """The regular expression for any of `phrases`.

        `adjacent` leaves the space after a match alone, so that a replacement also finds the very next one.
        """
        bodies: dict[tuple[bool, str], list[str]] = defaultdict(list)
        for phrase in self._spliced(phrases):
            ending = next(filter(phrase.text.endswith, _ENDINGS))
            bodies[phrase.text.startswith("^"), ending].append(self._body(phrase))
        parts = []
        for (opens_clause, ending), group in bodies.items():
            lead_in = f"(?:{self._any_of(_LEAD_IN)} )*" if opens_clause and not self._of_commands else ""
            start = _CLAUSE_START + lead_in if opens_clause else _WORD_START
            end = rf"(?:\b|{_WORD_END})" if adjacent and not ending else _ENDINGS[ending]
            parts.append((start, f"(?:{'|'.join(group)}){end}"))
        if adjacent:  # where two match in one place, their order decides what is replaced
            return "|".join(start + rest for start, rest in parts)
        # A start that is written once makes a smaller automaton.
        rests = {start: "|".join(rest for each, rest in parts if each == start) for start, _ in parts}
        return "|".join(f"{start}(?:{rest})" for start, rest in rests.items())

    def _spliced(self, phrases: Sequence[_Phrase]) -> Iterator[_Phrase]:
        """The phrases, with one that is only `<kind>` replaced by that kind's, each with its own `^` and `$`."""
        for phrase in phrases:
            if named := re.fullmatch(r"<(\w+)>", phrase.text):
                self._body(phrase)  # refuses an unknown kind, or a circle
                yield from self._spliced(self._kinds[named[1]].phrases)
            else:
                yield phrase

    def _body(self, phrase: _Phrase) -> str:
        text = _FOLDER.sub("", phrase.text) if self._of_commands else phrase.text
        try:
            return self._choice(iter(_TOKEN.findall(text.lstrip("^").rstrip("$?"))), None)
        except ValueError as error:
            raise InputError(f"{phrase.source}: the phrase '{phrase.text}' {error}") from None

    def _choice(self, tokens: Iterator[str], closer: str | None) -> str:
        options: list[list[tuple[str, bool]]] = [[]]
        for token in tokens:
            if token == closer:
                break
            if token == "|":
                options.append([])
            elif token in _CLOSERS:
                options[-1].append((f"(?:{self._choice(tokens, _CLOSERS[token])})", token == "["))
            elif token in _CLOSERS.values():
                raise ValueError(f"has a stray {token}. Remove it.")
            else:
                options[-1].append((self._word(token), token == "..."))
        else:
            if closer:
                raise ValueError(f"lacks a {closer}. Close the bracket before the next comma.")
        return "|".join(map(_sequence, options))

    def _word(self, word: str) -> str:
        if word == "...":
            return _REST_OF_SENTENCE
        if word == "*":
            return r"\S+"
        if word.startswith("<") and word.endswith(">"):
            return self._any_of(word[1:-1])
        if word.isalpha():
            return word.lower()
        return "".join(_SPECIAL.get(letter) or re.escape(letter) for letter in word.lower())

    def _any_of(self, name: str) -> str:
        if name not in self._kinds:
            raise ValueError(f"names the unknown kind <{name}>. {suggest(name, self._kinds)}")
        if name not in self._named:
            self._named[name] = None
            self._named[name] = f"(?:{'|'.join(map(self._body, self._kinds[name].phrases))})"
        if (pattern := self._named[name]) is None:
            raise ValueError(f"makes <{name}> part of itself. Write its words out.")
        return pattern


def _sequence(words: list[tuple[str, bool]]) -> str:
    """The pattern for words in a row, each given with whether it is optional. An optional one takes a space with it."""
    first = next((place for place, (_, optional) in enumerate(words) if not optional), None)
    if first is None:
        raise ValueError("has a part with no word that must be there. Add one.")
    before = (f"(?:{word} )?" for word, _ in words[:first])
    after = (f"(?: {word})?" if optional else f" {word}" for word, optional in words[first + 1 :])
    return "".join((*before, words[first][0], *after))
