"""Fingerprints: digests of all that a query's rows for one trace depend on, besides the trace, its case and answers."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import duckdb

from evaluators.rulebook.definitions import BUILT_IN, Definition, Rulebook, code_of
from evaluators.rulebook.profiles import Profile
from tracestore.config.project import Settings

# The program that runs the queries. Its version alone would miss the changes in a checkout.
_SOURCES = ("tracestore/query", "tracestore/shell", "tracestore/model", "evaluators/engine", "evaluators/rulebook")
# The clock, chance, and where a trace happens to be stored.
_UNSTEADY = re.compile(
    r"\b(?:(?:now|today|ago|age|random|uuid\w*|gen_random_uuid|get_current_\w+|transaction_timestamp)\W*\("
    r"|(?:current_(?:date|\w*time\w*)|localtime\w*|tablesample|using\s+sample|file_id|filename)\b"
    r"|(?:store|internal|scores)\.(?!(?:scope|answers|priced_calls|costs)\b))"
)


class Fingerprint(NamedTuple):
    """The `digest` of some queries and their views. Their rows may be kept if they are `cacheable`."""

    digest: str
    cacheable: bool
    reads_cases: bool


class Fingerprints:
    """The maker of fingerprints for one version of the evaluators."""

    def __init__(self, rulebook: Rulebook, settings: Settings) -> None:
        self._rulebook, self._settings = rulebook, settings
        self._macros = digest_of(rulebook.macros)
        self._own: dict[tuple[str, Path, str], Fingerprint] = {}
        self._kinds: dict[str, str] = {}

    def of(self, definitions: Sequence[Definition], profile: Profile) -> Fingerprint:
        views = self._rulebook.views_named(set().union(*(each.names for each in definitions)))
        parts = [self._of(each, profile) for each in (*definitions, *views)]
        digests, cacheable, reads_cases = zip(*parts, strict=True)
        return Fingerprint(digest_of([_program(), digests]), all(cacheable), any(reads_cases))

    def _of(self, definition: Definition, profile: Profile) -> Fingerprint:
        """The fingerprint of one query without its views."""
        if found := self._own.get(key := (definition.name, definition.path, profile.name)):
            return found
        rulebook, header, names = self._rulebook, definition.header, definition.names
        is_view = rulebook.views.get(definition.name) is definition
        facts = [
            definition.name,
            definition.query.removeprefix("(").lstrip(),  # blank lines stand for its header
            is_view or (definition.applies, header.description, header.severity, header.needs),
            profile.variables(definition, rulebook),
            list(map(self._of_kind, rulebook.phrase_kinds(definition))),
            self._macros if names & rulebook.macros.keys() else None,
            self._settings.prices if rulebook.reads_costs(definition) else None,
            self._settings.judge.model if self._settings.judge and "by_judge" in names else None,
        ]
        is_steady = rulebook.is_sound(definition) or not _UNSTEADY.search(code_of(definition.sql))
        found = Fingerprint(digest_of(facts), is_steady and not rulebook.compares(definition), "cases" in names)
        return self._own.setdefault(key, found)

    def _of_kind(self, name: str) -> str:
        """The digest of a kind of phrase and of the kinds that it is made of. Compiling its pattern would be slower."""
        if name not in self._kinds:
            self._kinds[name] = ""  # the compiler refuses a circle, and an unknown kind
            if kind := self._rulebook.phrasebook.kinds.get(name):
                texts = repr([[phrase.text for phrase in each] for each in (kind.phrases, kind.exceptions)])
                self._kinds[name] = digest_of([name, texts, *map(self._of_kind, _named_in(texts))])
        return self._kinds[name]


def digest_of(value: object) -> str:
    """A digest of a value as text, since to Python `1` is `1.0` and `true`."""
    return hashlib.sha256(repr(value).encode(errors="backslashreplace")).hexdigest()[:24]


def _named_in(phrases: str) -> Iterable[str]:
    return dict.fromkeys(re.findall(r"<([^\s<>]+)>", phrases))


@cache
def _program() -> str:
    digest = hashlib.sha256(f"{duckdb.__version__} {version('genai-prices')} {version('tree-sitter-bash')}".encode())
    for file in sorted(file for folder in _SOURCES for file in (BUILT_IN.parent / folder).iterdir()):
        if file.suffix in (".py", ".sql"):
            digest.update(file.read_bytes())
    return digest.hexdigest()
