"""Baselines: committed records of an evaluation, so that only what differs from one fails."""

import json
import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from replay.evaluation.results import Baseline, BaselineChange, Evaluation, TraceResult, TraceVerdict, violation_name
from tracestore.cases.discovery import BASELINE_KEY, is_baseline
from tracestore.config.agents import agent_key
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.query.selection import Selection, naming_conditions
from tracestore.query.snapshot import Snapshot
from tracestore.userfiles.textfile import read_text, write_text
from tracestore.userfiles.validation import Model, parse_json

log = logging.getLogger(__name__)

_VERSION = 1
_WORST_LAST: tuple[TraceVerdict, ...] = ("pass", "inconclusive", "fail")
_COLUMNS = ("case_path", "trace_agent", "trace_model", "prompt_variant", "trace_id")
_SUBJECT = ", ".join(_COLUMNS)
_REWRITE = "Write it afresh with --update-baseline, and no option that selects traces."


class _Subject(NamedTuple):
    """What an entry is about: a case on an agent, a model and a prompt, or else one trace."""

    case_path: str | None
    agent: str | None
    model: str | None
    prompt_variant: str | None
    trace_id: str | None

    @property
    def key(self) -> tuple[str, ...]:
        if self.case_path is None:
            return "trace", self.trace_id or ""
        return "case", self.case_path, agent_key(self.agent or ""), self.model or "", self.prompt_variant or ""


class _Entry(Model):
    case: str | None = None
    agent: str | None = None
    model: str | None = None
    prompt_variant: str | None = None
    trace_id: str | None = None
    verdict: TraceVerdict
    violations: list[str] = []
    unknown: list[str] = []

    @property
    def findings(self) -> set[str]:
        return {*self.violations, *(f"unknown {rule}" for rule in self.unknown)}

    @property
    def subject(self) -> _Subject:
        return _Subject(self.case, self.agent, self.model, self.prompt_variant, self.trace_id)


class _Version(Model, extra="ignore"):
    version: int = Field(validation_alias=BASELINE_KEY)


class _File(_Version, extra="forbid"):
    rules: list[str] = []
    profile: str | None = None
    entries: list[_Entry]


class BaselineGate:
    """The check of an evaluation against a baseline.

    It reads its file at once, so that nobody waits for the scoring to learn that the file is bad.
    """

    def __init__(
        self, path: Path, selection: Selection, rules: Sequence[str], profile: str | None, *, update: bool, strict: bool
    ) -> None:
        self._path, self._selection, self._update, self._strict = path, selection, update, strict
        self._rules, self._profile = sorted(set(rules)), profile
        self._entries: dict[tuple[str, ...], _Entry] = {}
        for entry in self._read():
            if self._entries.setdefault(entry.subject.key, entry) is not entry and not update:
                raise InputError(f"{path}: {entry.case or entry.trace_id} stands twice.", _REWRITE)

    def apply(self, evaluation: Evaluation, snapshot: Snapshot, project: Project) -> Evaluation:
        """The evaluation as the baseline judges it, which is updated if asked.

        `snapshot` must still hold its verdicts.
        """
        current = _current(evaluation, snapshot)
        entries = {subject.key: _entry(subject, traces) for subject, traces in current.values()}
        missing = [entry.subject for key, entry in self._entries.items() if key not in entries]
        gone = _gone(missing, snapshot, self._selection, project)
        updated = self._update and not evaluation.errors
        changes = []
        for key in sorted(entries.keys() | gone):
            old, new = self._entries.get(key), entries.get(key)
            subject, traces = current.get(key) or (self._entries[key].subject, [])
            before, after = old.findings if old else set(), new.findings if new else set()
            verdicts = old.verdict if old else None, new.verdict if new else None
            if verdicts[0] != verdicts[1] or before != after:
                ok = updated or (not old and not self._strict and all(trace.ok for trace in traces))
                names, ids = (sorted(after - before), sorted(before - after)), [trace.trace_id for trace in traces]
                changes.append(BaselineChange(*subject, *verdicts, *names, ids, ok))
        if updated:
            self._write({key: entry for key, entry in self._entries.items() if key not in gone} | entries)

        failing = {trace_id for change in changes if not change.ok for trace_id in change.trace_ids}
        compared = {trace.trace_id for _, traces in current.values() for trace in traces}
        superseded = [trace.trace_id for trace in evaluation.traces if trace.trace_id not in compared]
        unchanged = len(entries) + len(gone) - len(changes)
        return replace(
            evaluation,
            traces=[replace(trace, ok=trace.trace_id not in failing) for trace in evaluation.traces],
            ok=not evaluation.errors and all(change.ok for change in changes),
            baseline=Baseline(changes, unchanged, len(missing) - len(gone), superseded, updated),
        )

    def _read(self) -> list[_Entry]:
        path = self._path
        if not os.path.lexists(path) or (self._update and path.is_file() and not path.stat().st_size):
            if self._update:
                return []
            raise InputError(f"There is no baseline at {path}.", "Write it with --update-baseline, and commit it.")
        if not is_baseline(path):
            raise InputError(f"{path} is not a baseline.", "Name another file with --baseline.")
        text = read_text(path)
        try:
            version = parse_json(_Version, text, str(path), _REWRITE).version
            file = parse_json(_File, text, str(path), _REWRITE) if version <= _VERSION else None
        except InputError as error:
            if not self._update or replace(self._selection, latest=False) != Selection():
                raise
            log.warning("%s It is written afresh.", error.cause)  # as after a merge
            return []
        if not file:
            raise InputError(f"{path} has version {version}, and this tracestore reads {_VERSION}.", "Upgrade it.")
        if (file.rules, file.profile) != (self._rules, self._profile):
            options = [*(f"--rule {rule}" for rule in file.rules), *[f"--profile {file.profile}"] * bool(file.profile)]
            cause = f"{path} was made with {' '.join(options) or 'no --rule or --profile'}."
            raise InputError(cause, "Judge in the same way, or name another file.")
        return file.entries

    def _write(self, entries: dict[tuple[str, ...], _Entry]) -> None:
        """Write the file with an entry to a line, so that a change is one line of a diff."""
        heading = {BASELINE_KEY: _VERSION, "rules": self._rules, "profile": self._profile}
        lines = [f'  "{key}": {json.dumps(value)},' for key, value in heading.items() if value]
        rows = (
            json.dumps(entries[key].model_dump(exclude_defaults=True), ensure_ascii=False) for key in sorted(entries)
        )
        listed = ",".join(f"\n    {row}" for row in rows)
        write_text(self._path, "\n".join(["{", *lines, f'  "entries": [{listed}', "  ]", "}", ""]))


def _current(evaluation: Evaluation, snapshot: Snapshot) -> dict[tuple[str, ...], tuple[_Subject, list[TraceResult]]]:
    """Each subject's traces from its latest run, and all that were imported, of which none replaces another."""
    results = {trace.trace_id: trace for trace in evaluation.traces}
    current: dict[tuple[str, ...], tuple[_Subject, list[TraceResult]]] = {}
    latest_runs: dict[tuple[str, ...], str] = {}
    for *facts, trace_id, run in snapshot.rows(f"""
        SELECT {_SUBJECT}, run_id FROM scores.trace_verdicts WHERE NOT set_aside
        ORDER BY replay_of NOTNULL, started_at DESC NULLS LAST, trace_id"""):
        subject = _Subject._make([*facts, None] if facts[0] is not None else [None] * 4 + [trace_id])
        if run is None or latest_runs.setdefault(subject.key, run) == run:
            current.setdefault(subject.key, (subject, []))[1].append(results[trace_id])
    return current


def _entry(subject: _Subject, traces: list[TraceResult]) -> _Entry:
    """A subject's entry, with no counts, places or messages, since those differ in every recording."""
    return _Entry(
        case=subject.case_path,
        agent=subject.agent,
        model=subject.model,
        prompt_variant=subject.prompt_variant,
        trace_id=subject.trace_id,
        verdict=max((trace.verdict for trace in traces), key=_WORST_LAST.index),
        violations=sorted({violation_name(violation) for trace in traces for violation in trace.violations}),
        unknown=sorted({rule for trace in traces for rule in trace.unknown}),
    )


def _gone(
    missing: Iterable[_Subject], snapshot: Snapshot, selection: Selection, project: Project
) -> set[tuple[str, ...]]:
    """The keys of the `missing` entries that the selection asks for, and that the store has no trace of."""
    if selection.ids:
        return set()
    rows = (dict(zip(_COLUMNS, subject, strict=True)) for subject in missing)
    snapshot.make_table("scores.missing", dict.fromkeys(_COLUMNS, "VARCHAR"), rows)
    for condition, parameters in naming_conditions(selection, project):
        snapshot.execute(f"DELETE FROM scores.missing WHERE ({condition}) IS NOT TRUE", *parameters)
    asked = {_Subject(*row).key for row in snapshot.rows("FROM scores.missing")}
    stored = snapshot.rows(f"SELECT {_SUBJECT} FROM store.copies") if asked else []
    return asked - {_Subject(*row).key for row in stored}
