"""Rows in the cache, and which of a snapshot's traces they still hold for.

A cohort is a set of traces that were scored together, each with a stamp that changes whenever the trace or an answer
about it does. The cache has a file that lists each cohort, and one with its rows under each fingerprint.
"""

import re
import threading
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from evaluators.rulebook.fingerprints import Fingerprint, digest_of
from tracestore.errors import QueryError
from tracestore.query.connection import Connection, paths_of
from tracestore.query.snapshot import Snapshot
from tracestore.query.sqltext import literal

SMALL_COHORT, MOST_SMALL_COHORTS = 2_000, 8  # traces, and files; more are merged, as each import leaves one
_LIST = "traces"
_FORMAT = "FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, WRITE_BLOOM_FILTER false"
_FILE = re.compile(r"(\d+-\d+)\.(\w+)")
_COHORT = "split_part(parse_filename(filename), '.', 1)"
_NUMBERS = count()
# The types that come back from Parquet as they went in.
_PLAIN_TYPE = re.compile(
    r'(?:(?:STRUCT\(|, )"?\w+"? |VARCHAR|BOOLEAN|INTEGER|BIGINT|DOUBLE|DATE|TIMESTAMP WITH TIME ZONE|\[\]|\))+'
)
# An undated call has today's prices.
_STAMP = """md5_number_lower(concat(
    trace_id, '/', revision, '/', case_path, '/', prompts_hash, '/', reader_version, '/',
    if(started_at IS NULL, today(), NULL), '/', answers))"""
_ANSWERS = """
    SELECT trace_id, bit_xor(md5_number_lower(answer::VARCHAR)) AS answers
    FROM (SELECT * EXCLUDE (filename, by_judge) FROM store.answers) AS answer GROUP BY trace_id"""
_NO_ANSWERS = "SELECT '' AS trace_id, 0 AS answers WHERE false"
_CASES = "SELECT trace_id, case_path AS judging_case, md5_number_lower(cases::VARCHAR) AS case_stamp FROM cases"
_NO_MEMBERS = "SELECT '' AS trace_id, '' AS others WHERE false"
_NO_CASES = "SELECT '' AS trace_id, '' AS judging_case, 0::UBIGINT AS case_stamp WHERE false"


class Cohort(NamedTuple):
    """The `traces` that meet a condition. Its `name` is their number and a digest of their stamps."""

    name: str
    traces: str


class Part(NamedTuple):
    """Traces that are alike in their profile, their case, and the `cohorts` that they are in.

    One of those has the mark `+` if their case was as it is now.
    """

    number: int
    traces: int
    events: int
    profile: str
    case_path: str | None
    cohorts: str


class RowFile(NamedTuple):
    """A copy of a file of rows, and the `parts` whose rows are wanted. It `is_whole` if that is all of them."""

    file: Path
    parts: Collection[Part]
    is_whole: bool


class Cohorts:
    """The traces that a snapshot shows, as the cache knows them. Any thread may use it, with its own connection."""

    def __init__(self, snapshot: Snapshot, *, has_cases: bool, profile: str = "''") -> None:
        """Stamp the traces. `profile` is SQL for that of each."""
        self._snapshot, self._cache, self._lock = snapshot, snapshot.cache, threading.RLock()
        self._stamps, self._parts = (f"internal.{name}_{next(_NUMBERS)}" for name in ("stamps", "parts"))
        self._stored: dict[str, set[str]] = defaultdict(set)
        for file in filter(None, map(_FILE.fullmatch, self._cache.names() if self._cache else ())):
            self._stored[file[2]].add(file[1])
        self._forget_deleted()
        snapshot.execute(f"""
            CREATE TABLE {self._stamps} AS
            SELECT trace_id, event_count, {profile} AS profile, {_STAMP} AS stamp, judging_case,
                coalesce(case_stamp, 0) AS case_stamp
            FROM store.scope LEFT JOIN ({_CASES if has_cases else _NO_CASES}) USING (trace_id)
            LEFT JOIN ({_ANSWERS if snapshot.answer_files else _NO_ANSWERS}) USING (trace_id)""")
        self.whole = self.cohort(snapshot, "true")

    def cohort(self, connection: Connection, traces: str) -> Cohort:
        query = f"SELECT count(*), bit_xor(hash(xor(stamp, case_stamp))) FROM {self._stamps} WHERE {traces}"
        [(size, digest)] = connection.rows(query)
        return Cohort(f"{size}-{digest}", traces)

    def kinds(self) -> list[tuple[str, str | None]]:
        """Each pair of a profile and a case that some trace has."""
        return self._snapshot.rows(f"SELECT DISTINCT profile, judging_case FROM {self._stamps} ORDER BY ALL")

    def has_whole(self, fingerprint: Fingerprint) -> bool:
        """Whether the cache has rows for just these traces, which then need no dividing."""
        return fingerprint.cacheable and self.whole.name in self._stored[fingerprint.digest]

    def has_any(self, fingerprint: Fingerprint) -> bool:
        return fingerprint.cacheable and bool(self._stored[fingerprint.digest])

    def divide(self, connection: Connection, fingerprints: Iterable[Fingerprint]) -> list[Part]:
        """The traces in parts, by the cohorts that have rows under any of the `fingerprints`."""
        cohorts = set().union(*(self._stored[each.digest] for each in fingerprints if each.cacheable))
        lists = [file for cohort in sorted(cohorts - {self.whole.name}) if (file := self._fetch(cohort, _LIST))]
        members = f"""
            SELECT trace_id, list({_COHORT} || if(listed.case_stamp = own.case_stamp, '+', ''))
                .list_sort().array_to_string(' ') AS others
            FROM {_read(lists)} AS listed JOIN {self._stamps} AS own USING (trace_id, stamp) GROUP BY trace_id"""
        connection.execute(f"""
            CREATE OR REPLACE TABLE {self._parts} AS
            SELECT trace_id, event_count, profile, judging_case, concat('{self.whole.name}+ ', others) AS cohorts,
                md5_number_lower(concat(profile, '/', cohorts, '/', judging_case)) AS part
            FROM {self._stamps} LEFT JOIN ({members if lists else _NO_MEMBERS}) USING (trace_id)""")
        for file in lists:
            file.unlink()
        columns = "part, count(*), sum(event_count), profile, judging_case, cohorts"
        return sorted(Part(*row) for row in connection.rows(f"SELECT {columns} FROM {self._parts} GROUP BY ALL"))

    def among(self, parts: Iterable[Part]) -> str:
        """The condition that a trace is in one of `parts`."""
        numbers = ", ".join(str(part.number) for part in sorted(parts))
        return f"trace_id IN (SELECT trace_id FROM {self._parts} WHERE part IN ({numbers}))"

    def locate(self, fingerprint: Fingerprint, parts: Iterable[Part]) -> dict[str, list[Part]]:
        """Those of `parts` that the cache has rows for, each under the largest cohort that has them."""
        stored, found = self._stored[fingerprint.digest], defaultdict(list)
        for part in parts if fingerprint.cacheable else ():
            fitting = {name.rstrip("+") for name in part.cohorts.split() if "+" in name or not fingerprint.reads_cases}
            if cohort := max(fitting & stored, key=lambda name: (_size(name), name), default=None):
                found[cohort].append(part)
        return found

    def find(self, connection: Connection, fingerprint: Fingerprint, parts: Iterable[Part]) -> list[RowFile]:
        """The copies that the cache has for any of `parts`."""
        copies = {
            cohort: RowFile(file, held, sum(part.traces for part in held) == _size(cohort))
            for cohort, held in self.locate(fingerprint, parts).items()
            if (file := self._fetch(cohort, fingerprint.digest))
        }
        small = {cohort: copy for cohort, copy in copies.items() if _size(cohort) < SMALL_COHORT}
        if self._cache and len(small) > MOST_SMALL_COHORTS:
            merged = self.cohort(connection, self.among(part for copy in small.values() for part in copy.parts))
            if file := self.keep(connection, fingerprint, self.rows_of(small.values()), merged):
                file.unlink()
                for cohort in (cohort for cohort, copy in small.items() if copy.is_whole):
                    self._cache.discard(f"{cohort}.{fingerprint.digest}")
        return list(copies.values())

    def find_whole(self, fingerprint: Fingerprint) -> list[RowFile]:
        file = self.has_whole(fingerprint) and self._fetch(self.whole.name, fingerprint.digest)
        return [RowFile(file, (), True)] if file else []

    def rows_of(self, copies: Collection[RowFile]) -> str:
        """A query for the wanted rows of some copies."""
        whole, others = ([each for each in copies if each.is_whole == is_whole] for is_whole in (True, False))
        queries = [f"FROM {_read([each.file for each in whole], named=False)}"] if whole else []
        if others:
            wanted = ", ".join(f"({literal(str(p.file))}, {part.number}::UBIGINT)" for p in others for part in p.parts)
            queries.append(f"""
                SELECT held.* EXCLUDE (filename) FROM {_read([each.file for each in others])} AS held
                JOIN {self._parts} AS parts USING (trace_id) SEMI JOIN (VALUES {wanted}) AS wanted(file, part)
                    ON held.filename = wanted.file AND parts.part = wanted.part""")
        return " UNION ALL ".join(queries)

    def keep(self, connection: Connection, fingerprint: Fingerprint, rows: str, cohort: Cohort) -> Path | None:
        """Cache `rows`, which are all that there are for `cohort`.

        The result is a copy of their file, which is the caller's to remove.
        """
        if not (self._cache and fingerprint.cacheable and _size(cohort.name)):
            return None
        with suppress(QueryError, OSError):  # there may be no room
            columns = {name: kind for name, kind, *_ in connection.rows(f"DESCRIBE {rows}")}
            if columns.get("trace_id") != "VARCHAR" or not all(map(_PLAIN_TYPE.fullmatch, columns.values())):
                return None
            with self._lock:
                if cohort.name not in self._stored[_LIST]:
                    listing = f"SELECT trace_id, stamp, case_stamp FROM {self._stamps} WHERE {cohort.traces}"
                    self._write(connection, listing, cohort.name, _LIST).unlink()
            return self._write(connection, rows, cohort.name, fingerprint.digest)
        self._cache = None
        return None

    def _forget_deleted(self) -> None:
        """Discard the cohorts of deleted traces when there is a new tombstone, as from git or a bucket."""
        if not (self._cache and self._cache.deleted) or "0-0" in self._stored[done := digest_of(self._cache.deleted)]:
            return
        lists = [file for cohort in [*self._stored[_LIST]] if (file := self._fetch(cohort, _LIST))]
        query = f"SELECT {_COHORT} FROM {_read(lists)} GROUP BY ALL HAVING NOT bool_or(trace_id IN (SELECT unnest(?)))"
        clean = {cohort for (cohort,) in (self._snapshot.rows(query, self._cache.deleted) if lists else ())}
        for file in lists:
            file.unlink()
        for kind, stored in self._stored.items():
            for cohort in stored - clean:
                self._cache.discard(f"{cohort}.{kind}")
            stored &= clean
        self._cache.put(f"0-0.{done}", None)

    def _write(self, connection: Connection, rows: str, cohort: str, kind: str) -> Path:
        file = self._scratch(cohort)
        connection.execute(f"COPY ({rows}) TO {literal(str(file))} ({_FORMAT})")
        if self._cache and self._cache.put(f"{cohort}.{kind}", file):
            self._stored[kind].add(cohort)
        return file

    def _fetch(self, cohort: str, kind: str) -> Path | None:
        with suppress(OSError):
            if self._cache and self._cache.get(f"{cohort}.{kind}", file := self._scratch(cohort)):
                return file
        self._stored[kind].discard(cohort)
        return None

    def _scratch(self, cohort: str) -> Path:
        return self._snapshot.scratch() / f"{cohort}.{next(_NUMBERS)}"


def trim(snapshot: Snapshot) -> None:
    if snapshot.cache:
        snapshot.cache.trim(lambda name: bool(_FILE.fullmatch(name)) and _size(name) < SMALL_COHORT)


def _size(cohort: str) -> int:
    return int(cohort.partition("-")[0])


def _read(files: list[Path], *, named: bool = True) -> str:
    return f"read_parquet({paths_of(files)}, hive_partitioning = false, filename = {named})"
