"""Baselines: committed records of an evaluation, so that only what differs from one fails."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from replay.evaluation.baseline_file import (
    REWRITE,
    BaselineEntry,
    BrokenBaselineError,
    Contents,
    Key,
    Subject,
    private_twin,
    read_baseline,
    write_baseline,
)
from replay.evaluation.options import EvaluateOptions
from replay.evaluation.outdated import changed_files, unhashed_files
from replay.evaluation.results import (
    Baseline,
    BaselineChange,
    Evaluation,
    TraceResult,
    TraceVerdict,
    Untested,
    violation_name,
)
from replay.evaluation.untested import recorded_cases
from tracestore.backends.base import Backend
from tracestore.config.drivers import DRIVER_NAMES
from tracestore.config.project import Project, Settings
from tracestore.errors import InputError
from tracestore.query.parts import shared_ids
from tracestore.query.selection import Selection, naming_conditions
from tracestore.query.snapshot import Snapshot

log = logging.getLogger(__name__)

_DEFAULT_DRIVER = Settings().driver
_WORST_LAST: tuple[TraceVerdict, ...] = ("pass", "inconclusive", "fail")
_COLUMNS = ("case_path", "trace_agent", "trace_model", "prompt_variant", "trace_id", "source")
_FACTS = f"{', '.join(_COLUMNS)}, recorded"


class BaselineGate:
    """The check of an evaluation against a baseline.

    It reads its file at once, so that nobody waits for the scoring to learn that the file is bad.
    """

    def __init__(
        self, path: Path, project: Project, backend: Backend, selection: Selection, options: EvaluateOptions
    ) -> None:
        self._path, self._project, self._backend, self._selection = path, project, backend, selection
        self._update, self._strict = options.update_baseline, options.strict
        self._is_whole = replace(selection, latest=False) == Selection()
        self._blank = Contents(rules=sorted(set(options.rules)), profile=options.profile, entries=[])
        self._accepted = self._read()
        shared: dict[Key, BaselineEntry] = {}
        for entry in self._accepted.entries:
            if shared.setdefault(entry.subject.key, entry) is not entry and not self._update:
                raise InputError(f"{path}: {entry.case or entry.trace_id} stands twice.", REWRITE)
        self._twin = backend.private_folder and private_twin(project.relative(path), backend.private_folder)
        own = (self._twin and read_baseline(self._twin)) or self._blank
        self._entries = {entry.subject.key: entry for entry in own.entries} | shared
        self._shared = shared.keys()

    def apply(self, evaluation: Evaluation, snapshot: Snapshot, unrecorded: list[str]) -> Evaluation:
        """The evaluation as the baseline judges it, which is updated if asked.

        `snapshot` must still hold its verdicts. `unrecorded` are the selection's cases that have no trace.
        """
        changed = changed_files(snapshot, self._project)
        current = self._current(evaluation, snapshot, set().union(*changed.values()))
        entries = {subject.key: _entry(subject, traces) for subject, traces in current.values()}
        missing = [entry.subject for key, entry in self._entries.items() if key not in entries]
        gone = self._gone(missing, snapshot)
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
                driver = traces[0].driver if traces else subject.driver
                changes.append(BaselineChange(*subject[:-1], *verdicts, *names, ids, ok, driver=driver))

        of_cases = [trace.trace_id for subject, traces in current.values() if subject.case_path for trace in traces]
        outdated = {name for name, trace_ids in changed.items() if not trace_ids.isdisjoint(of_cases)}
        unhashed = unhashed_files(snapshot, self._project, of_cases)
        failing = {trace_id for change in changes if not change.ok for trace_id in change.trace_ids}
        reasons = "\n".join(trace.reason or "" for trace in evaluation.traces if trace.trace_id in failing)
        told = {change.case_path for change in changes}  # as gone
        untested = [
            Untested(name, "changed", updated)
            for name in self._unaccepted(outdated, unhashed)
            if not (self._strict and name in outdated and name in reasons)
        ]
        untested += (
            Untested(name, "unrecorded", updated)
            for name in sorted({*unrecorded} - {*self._accepted.unrecorded} - told)
        )
        if updated:
            kept = {key: entry for key, entry in self._entries.items() if key not in gone}
            self._write(kept | entries, unrecorded, {*outdated, *(unhashed or ())}, snapshot)

        compared = {trace.trace_id for _, traces in current.values() for trace in traces}
        superseded = [trace.trace_id for trace in evaluation.traces if trace.trace_id not in compared]
        unchanged = len(entries) + len(gone) - len(changes)
        return replace(
            evaluation,
            traces=[replace(trace, ok=trace.trace_id not in failing) for trace in evaluation.traces],
            ok=not evaluation.errors and all(change.ok for change in changes) and all(each.ok for each in untested),
            untested=untested,
            baseline=Baseline(changes, unchanged, len(missing) - len(gone), superseded, updated),
        )

    def _subject(self, facts: Sequence[Any]) -> Subject:
        """The subject of a trace with these `_FACTS`."""
        case_path, agent, model, variant, trace_id, source, recorded = facts
        if case_path is None:
            return Subject(None, None, None, None, trace_id, None)
        plain = Subject(case_path, agent, model, variant, None, None)
        if source not in DRIVER_NAMES or source == _DEFAULT_DRIVER:
            return plain
        # Baselines that name no driver also hold the imported sessions of the other drivers' agents.
        own = plain._replace(driver=source)
        return plain if not recorded and plain.key in self._entries and own.key not in self._entries else own

    def _current(
        self, evaluation: Evaluation, snapshot: Snapshot, outdated: set[str]
    ) -> dict[Key, tuple[Subject, list[TraceResult]]]:
        """Each subject's traces from its latest run, and all that were imported, of which none replaces another.

        A run that was resumed after an edit also has the `outdated` traces from before it, which are left out.
        """
        results = {trace.trace_id: trace for trace in evaluation.traces}
        current: dict[Key, tuple[Subject, list[TraceResult]]] = {}
        latest: dict[Key, tuple[str, str]] = {}
        for trace_id, run, told, *facts in snapshot.rows(f"""
            SELECT trace_id, run_id, concat(agent_hash, instructions), {_FACTS}
            FROM scores.trace_verdicts WHERE NOT set_aside
            ORDER BY replay_of NOTNULL, started_at DESC NULLS LAST, trace_id"""):
            subject = self._subject(facts)
            if run is not None:
                latest_run, latest_told = latest.setdefault(subject.key, (run, told))
                if run != latest_run or (trace_id in outdated and told != latest_told):
                    continue
            current.setdefault(subject.key, (subject, []))[1].append(results[trace_id])
        return current

    def _gone(self, missing: Iterable[Subject], snapshot: Snapshot) -> set[Key]:
        """The keys of the `missing` entries that the selection asks for, and that the store has no trace of."""
        if self._selection.ids:
            return set()
        named = {subject._replace(driver=subject.driver or _DEFAULT_DRIVER): subject.key for subject in missing}
        rows = (dict(zip(_COLUMNS, subject, strict=True)) for subject in named)
        snapshot.make_table("scores.missing", dict.fromkeys(_COLUMNS, "VARCHAR"), rows)
        for condition, parameters in naming_conditions(self._selection, self._project):
            snapshot.execute(f"DELETE FROM scores.missing WHERE ({condition}) IS NOT TRUE", *parameters)
        asked = {named[Subject(*row)] for row in snapshot.rows("FROM scores.missing")}
        stored = snapshot.rows(f"SELECT {_FACTS} FROM store.copies") if asked else []
        return asked - {self._subject(row).key for row in stored}

    def _unaccepted(self, outdated: Iterable[str], unhashed: set[str] | None) -> list[str]:
        """The instruction files that are neither as their traces had them, nor as the baseline accepted them.

        For traces that have no hashes of their own, the baseline's stand in.
        """
        accepted, now = self._accepted.prompts, self._project.file_hash
        suspects = set(outdated)
        if unhashed is not None:
            suspects |= {name for name in accepted if name in unhashed or not now(name)}
        return sorted(name for name in suspects if name not in accepted or accepted[name] != now(name))

    def _read(self) -> Contents:
        try:
            contents = read_baseline(self._path)
        except BrokenBaselineError as error:
            if not (self._update and self._is_whole):
                raise
            log.warning("%s It is written afresh.", error.cause)
            return self._blank
        if not contents:
            if self._update:
                return self._blank
            raise InputError(
                f"There is no baseline at {self._path}.", "Write it with --update-baseline, and commit it."
            )
        if (contents.rules, contents.profile) != (self._blank.rules, self._blank.profile):
            options = [f"--rule {rule}" for rule in contents.rules]
            options += [f"--profile {contents.profile}"] if contents.profile else []
            cause = f"{self._path} was made with {' '.join(options) or 'no --rule or --profile'}."
            raise InputError(cause, "Judge in the same way, or name another file.")
        return contents

    def _write(
        self,
        entries: dict[Key, BaselineEntry],
        unrecorded: list[str],
        unvouched: set[str],
        snapshot: Snapshot,
    ) -> None:
        """Write the baseline. What lies outside the selection stays, and a private trace's entry stays private."""
        earlier = self._blank if self._is_whole else self._accepted
        now = self._project.file_hash
        hashes = {name: value for name, value in earlier.prompts.items() if now(name) or not value}
        hashes |= {name: now(name) for name in unvouched}
        public = shared_ids(self._backend, snapshot)
        own = {key for key, entry in entries.items() if entry.trace_id and entry.trace_id not in public} - self._shared
        shared = {
            "entries": [entry for key, entry in entries.items() if key not in own],
            "unrecorded": list({*earlier.unrecorded, *unrecorded} - recorded_cases(snapshot)),
            "prompts": hashes,
        }
        write_baseline(self._path, self._blank.model_copy(update=shared))
        if self._twin and (own or self._twin.exists()):
            write_baseline(self._twin, self._blank.model_copy(update={"entries": [entries[key] for key in own]}))


def _entry(subject: Subject, traces: list[TraceResult]) -> BaselineEntry:
    """A subject's entry, with no counts, places or messages, since those differ in every recording."""
    return BaselineEntry(
        case=subject.case_path,
        driver=subject.driver,
        agent=subject.agent,
        model=subject.model,
        prompt_variant=subject.prompt_variant,
        trace_id=subject.trace_id,
        verdict=max((trace.verdict for trace in traces), key=_WORST_LAST.index),
        violations=sorted({violation_name(violation) for trace in traces for violation in trace.violations}),
        unknown=sorted({rule for trace in traces for rule in trace.unknown}),
    )
