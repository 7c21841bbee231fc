"""A replay: the cases of stored traces run again, with their cassettes in place of the model, and scored."""

import logging
from collections import Counter
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from recorder.cassette.codec import HOW_TO_RECORD
from recorder.drivers.base import Progress
from recorder.drivers.registry import DRIVERS
from recorder.process.scratch import Scratch
from recorder.proxy.drift import Drift
from recorder.proxy.guard import Refusal
from recorder.proxy.matcher import Findings, Miss
from recorder.proxy.player import Playback
from recorder.run.attempt import RunOptions
from recorder.run.runner import Limits, Run, new_run_id
from replay.evaluation.evaluate import evaluate
from replay.evaluation.results import Evaluation, TraceResult
from replay.runs.plan import plan_replays
from tracestore import Store
from tracestore.backends.base import backend_at
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.model.arrow import from_rows
from tracestore.model.events import Trace
from tracestore.query.reader import read, read_selected
from tracestore.query.selection import Selection, resolve_id, select
from tracestore.query.snapshot import Snapshot, restarting

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReplayOptions:
    """The options of `trace replay`."""

    selection: Selection
    strict: bool = False
    save: bool = False
    realtime: bool = False
    jobs: int = 1
    timeout: int | None = None


@dataclass(frozen=True, slots=True)
class ReplayResult(TraceResult):
    """A replay's verdict and findings. `trace_id` is the new trace's, which is stored only if `saved`."""

    replay_of: str
    saved: bool
    drift: list[Drift]
    misses: list[Miss]
    refusals: list[Refusal]


@restarting
def replayable(store: Store, selection: Selection, project: Project) -> list[Trace]:
    """Return the selected traces that can be replayed, oldest first. Any other that is named is an error."""
    with read_selected(store.path, replace(selection, latest=False), project) as (snapshot, total, _):
        traces = snapshot.records("FROM traces ORDER BY trace_id")
        obstacles = {trace["trace_id"]: obstacle for trace in traces if (obstacle := _obstacle(trace))}
        if selection.ids and obstacles:
            raise InputError("\n".join(f"{trace_id} {obstacle}" for trace_id, obstacle in obstacles.items()))
        if len(obstacles) == total:
            cause = f"None of the {total:,} selected traces is a case's recording with a cassette."
            proxied = [trace["trace_id"] for trace in traces if trace["exchanges"] and trace["source"] not in DRIVERS]
            raise InputError(
                cause, _by_proxy(proxied[-1]) if proxied else "Record some with `trace record --cassette`."
            )
        if passed_over := len(obstacles) - sum(bool(trace["replay_of"]) for trace in traces):
            log.warning("%s of the selected traces cannot be replayed; name one to hear why.", passed_over)
        snapshot.keep_only(trace["trace_id"] for trace in traces if trace["trace_id"] not in obstacles)
        select(snapshot, Selection(latest=selection.latest), project)
        return [_original(snapshot, trace_id) for trace_id in snapshot.trace_ids()]


@restarting
def with_cassette(store: Store, trace_id: str) -> Trace:
    """Return the trace with this id, which must have a cassette."""
    with read(store.path) as snapshot:
        trace = _original(snapshot, resolve_id(snapshot, trace_id))
    if not any(event.exchange for event in trace.events):
        raise InputError(f"{trace.trace_id} {_lacks_cassette(trace.replay_of)}")
    return trace


class Replay:
    """One run of `trace replay`.

    `errors` tell of the traces whose cases cannot run. `target` holds the new ones, for good if they are saved.
    """

    def __init__(self, store: Store, request: ReplayOptions, note: Progress, debug: Progress | None) -> None:
        self._store, self._request, self._note, self._debug = store, request, note, debug
        self._project, self._scratch = Project.find(), Scratch()
        originals = replayable(store, request.selection, self._project)
        playbacks = [Playback(original, request.realtime) for original in originals]
        self._jobs, self.errors, _ = plan_replays(playbacks, request.timeout, self._project)

    def __enter__(self) -> Self:
        scratch = self._scratch.__enter__()
        self.target = self._store if self._request.save else Store(scratch.path / "traces", cache=False)
        return self

    def __exit__(self, *_: object) -> None:
        self._scratch.__exit__()

    def run(self, progress: Progress) -> Run:
        """Run the cases, and store their traces in `target`."""
        backend = backend_at(self.target.path)
        options = RunOptions(self._project, backend, debug=self._debug, left_out=[self._store.path])
        run = Run(options, Limits(self._request.jobs), self._note, new_run_id(self._jobs))
        if self._jobs:
            run.record(self._jobs, progress)
        return run

    def score(self, run: Run) -> Evaluation:
        """Score the run's traces. A miss or a refusal fails one, and so does drift if the replay is strict."""
        evaluation = evaluate(self.target, ids=list(run.replayed), strict=self._request.strict)
        traces: list[TraceResult] = [self._result(trace, *run.replayed[trace.trace_id]) for trace in evaluation.traces]
        counts = Counter(trace.verdict for trace in traces)
        summary = replace(
            evaluation.summary, passed=counts["pass"], failed=counts["fail"], inconclusive=counts["inconclusive"]
        )
        ok = not evaluation.errors and all(trace.ok for trace in traces)
        # Pass rates and means are about a model, which a replay does not try.
        return replace(evaluation, summary=summary, traces=traces, cases=[], groups=[], ok=ok)

    def _result(self, scored: TraceResult, original_id: str, findings: Findings) -> ReplayResult:
        values = {each.name: getattr(scored, each.name) for each in fields(TraceResult)}
        if failure := findings.failure(strict=self._request.strict):
            values |= {"verdict": "fail", "ok": False, "reason": failure}
        return ReplayResult(
            **values,
            replay_of=original_id,
            saved=self._request.save,
            drift=findings.drift,
            misses=findings.misses,
            refusals=findings.refusals,
        )


def _original(snapshot: Snapshot, trace_id: str) -> Trace:
    """Return the trace with only the events that a replay needs, since a run holds many."""
    trace = from_rows(snapshot.events_of(trace_id))
    trace.events = [event for event in trace.events if event.kind in ("exchange", "model_call")]
    return trace


def _obstacle(trace: dict[str, Any]) -> str | None:
    if not trace["exchanges"]:
        return _lacks_cassette(trace["replay_of"])
    if trace["source"] not in DRIVERS:
        return f"was not made by `trace record`. {_by_proxy(trace['trace_id'])}"
    if trace["outcome"] == "interrupted":
        return "was interrupted, so its cassette stops halfway. Record its case again."
    return None


def _by_proxy(trace_id: str) -> str:
    return f"Use `trace proxy --replay {trace_id} -- COMMAND`."


def _lacks_cassette(replay_of: str | None) -> str:
    return (
        f"is a replay of {replay_of}, and has no cassette of its own."
        if replay_of
        else f"has no cassette. {HOW_TO_RECORD}"
    )
