"""The export of stored traces: as ATIF, written traces, vcrpy cassettes or cases, or into another store.

Each is redacted by today's patterns on its way.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import PurePath
from typing import Literal, NamedTuple

from evaluators.rulebook.definitions import Rulebook
from evaluators.rulebook.evaluators import Evaluators
from recorder.cassette.codec import HOW_TO_RECORD
from recorder.formats import vcr
from recorder.formats.atif import writer as atif_writer
from recorder.formats.written import writer as written_writer
from recorder.ingest.stored import redaction, text_redaction
from replay.traces.as_case import case_of, judge
from replay.traces.sharing import share
from tracestore import Store
from tracestore.backends.base import backend_at, is_private
from tracestore.config.project import Project
from tracestore.errors import InputError, StoreError
from tracestore.model.arrow import from_rows
from tracestore.model.events import Json
from tracestore.query.prices import price_calls
from tracestore.query.reader import read_selected
from tracestore.query.selection import Selection
from tracestore.query.snapshot import Snapshot, TraceReader, open_snapshot, restarting
from tracestore.write.answers import AnswerWriter, stored_answers
from tracestore.write.editing import edited_rows
from tracestore.write.writer import WriteCounts, Writer

log = logging.getLogger(__name__)

Form = Literal["atif", "written", "vcr"]
_Estimates = dict[tuple[str, int], float | None]  # of the calls that have no cost of their own, by trace and `seq`


class Exported(NamedTuple):
    """One trace as a document. `total` is how many traces are selected."""

    trace_id: str
    document: Json
    total: int


def export(store: Store, selection: Selection, form: Form) -> Iterator[Exported]:
    """Each selected trace as a document, oldest first. Only a trace with a cassette can be written as one."""
    redact = redaction(Project.find().settings)
    with ExitStack() as stack:
        snapshot, ids, estimates = _open(store, selection, form, stack)
        reader = stack.enter_context(closing(TraceReader(backend_at(store.path), snapshot)))
        for trace_id in ids:
            if not (rows := reader.events_of(trace_id)):
                raise StoreError(f"{trace_id} was deleted during the export.", "Export again.")
            rows = edited_rows(rows, redact)
            for row in (row for row in rows if (trace_id, row["seq"]) in estimates):
                # The written form lacks what a price goes by, so it gets our figure.
                row["cost"] = estimates[trace_id, row["seq"]] if form == "written" else None
            yield Exported(trace_id, _document(rows, form), len(ids))


@restarting
def _open(store: Store, selection: Selection, form: Form, stack: ExitStack) -> tuple[Snapshot, list[str], _Estimates]:
    snapshot = stack.enter_context(read_selected(store.path, selection, project := Project.find())).snapshot
    ids = snapshot.trace_ids()
    if form == "vcr":
        return snapshot, _with_cassettes(snapshot, ids, were_named=bool(selection.ids)), {}
    price_calls(snapshot, project.settings.prices)
    rows = snapshot.rows("SELECT trace_id, seq, cost FROM store.priced_calls WHERE cost_estimated OR unpriced")
    return snapshot, ids, {(trace_id, seq): cost for trace_id, seq, cost in rows}


def _with_cassettes(snapshot: Snapshot, ids: list[str], *, were_named: bool) -> list[str]:
    having = {trace_id for (trace_id,) in snapshot.rows("SELECT trace_id FROM traces WHERE exchanges > 0")}
    if unfit := [trace_id for trace_id in ids if trace_id not in having]:
        cause = f"{unfit[0]}{f' and {len(unfit) - 1:,} more have' if unfit[1:] else ' has'} no cassette."
        if were_named or not having:
            raise InputError(cause, HOW_TO_RECORD)
        log.warning("%s", cause)
    return [trace_id for trace_id in ids if trace_id in having]


def _document(rows: list[Json], form: Form) -> Json:
    if form == "written":
        return written_writer.whole(rows)
    return (atif_writer.trajectory if form == "atif" else vcr.cassette)(from_rows(rows))


@restarting
def export_cases(store: Store, selection: Selection, rules: Sequence[str], profile: str | None) -> list[Exported]:
    """A case from each selected trace, oldest first, as `rules` or `profile` judge it.

    A trace that gives none is an error if it was named, and else is left out.
    """
    project, backend, cases = Project.find(), backend_at(store.path), {}
    redact = redaction(project.settings)
    with read_selected(store.path, selection, project) as (snapshot, _, _):
        files = snapshot.selected_by_file()
        private = {trace_id for file, ids in files.items() if is_private(backend, file) for trace_id in ids}
        if private and selection.ids:
            log.warning("A case from your own session holds what you typed. Read it before you commit it.")
        elif private:
            _leave_out_private(len(private), "To make a case of one", are_all=len(private) == snapshot.count())
            snapshot.keep_only(set(snapshot.trace_ids()) - private)
        evaluators = Evaluators.load(project, Rulebook.load(project), snapshot.case_paths(), rules, profile)
        for trace_id, judgement in judge(snapshot, evaluators).items():
            trace = from_rows(edited_rows(snapshot.events_of(trace_id), redact))
            try:
                cases[trace_id] = case_of(trace, judgement, project)
            except InputError as error:
                if selection.ids:
                    raise
                log.warning("%s", error.cause)
    if not cases:
        raise InputError("None of the selected traces gives a case.", "Choose others.")
    return [Exported(trace_id, case, len(cases)) for trace_id, case in cases.items()]


def _leave_out_private(number: int, purpose: str, *, are_all: bool) -> None:
    """Say that private traces are left out, or refuse if they `are_all`. Only naming one lets it out."""
    cause = f"{number:,} of the traces are your own sessions, which are private."
    remedy = f"{purpose}, name it or `trace share` it."
    if are_all:
        raise InputError(cause, remedy)
    log.warning("%s They are left out. %s", cause, remedy)


@restarting
def copy(store: Store, selection: Selection, target: Store) -> WriteCounts:
    ours, theirs = PurePath(store.path), PurePath(target.path)
    if ours.is_relative_to(theirs) or theirs.is_relative_to(ours):
        cause = f"The stores {store.path} and {target.path} are the same, or one lies inside the other."
        raise InputError(cause, "Choose another folder with --to.")
    project, source, backend = Project.find(), backend_at(store.path), backend_at(target.path)
    counts, redact = WriteCounts(), redaction(project.settings)
    with read_selected(store.path, selection, project) as (snapshot, _, _):
        files = snapshot.selected_by_file()
        # Only naming a private trace shares it.
        private = {file: ids for file, ids in files.items() if is_private(source, file) and not selection.ids}
        shared = {file: ids for file, ids in files.items() if file not in private}
        if private and not backend.private_folder:
            _leave_out_private(sum(map(len, private.values())), "To copy one", are_all=not shared)
        elif private:
            Writer(backend.part(private=True), counts=counts).copy(private, redact)
        if shared:
            Writer(backend, counts=counts).copy(shared, redact)
        clean = text_redaction(project.settings)
        answers = [answer._replace(reason=clean(answer.reason)) for answer in stored_answers(snapshot)]
    if answers:  # but for those of a trace that was left out, or redacted on its way
        with open_snapshot(backend) as copied:
            present = {answer.key for answer in stored_answers(copied) if answer.verdict != "unknown"}
            AnswerWriter(backend, copied).add([a for a in answers if a.key not in present and a.verdict != "unknown"])
    share(target, [trace_id for ids in shared.values() for trace_id in ids] if selection.ids else ())
    return counts
