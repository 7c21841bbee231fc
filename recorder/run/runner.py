"""A run of many jobs, and what the failure of one means for the others."""

import hashlib
import logging
import secrets
import threading
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from recorder.drivers.base import Progress
from recorder.drivers.ending import CannotStartError, ModelRefusedError, UnknownAgentError
from recorder.drivers.job import Job
from recorder.drivers.registry import DRIVERS
from recorder.process.signals import Stop, StoppedError
from recorder.proxy.matcher import Findings
from recorder.run.attempt import Attempt, Recorder, RunOptions
from recorder.run.recovery import prepare_to_record
from recorder.run.turns import prefixed
from recorder.scripted.model import ScriptRanOutError
from tracestore.config.project import ADD_A_PRICE
from tracestore.errors import AgentError, TraceError

log = logging.getLogger(__name__)

_LONGEST_PAUSE_SECONDS = 60


@dataclass(frozen=True)
class Limits:
    """How many jobs run at once, how often one starts again, and how many dollars a run may spend."""

    jobs: int = 1
    retries: int = 0
    max_cost: float | None = None


class Recorded(NamedTuple):
    """A trace that a run stored."""

    trace_id: str
    case_path: str
    outcome: str
    retried: bool = False


def new_run_id(jobs: Sequence[Job]) -> str:
    """Return a new id, which holds the time and the jobs' signature."""
    return f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{signature(jobs)}-{secrets.token_hex(2)}"


def signature(jobs: Sequence[Job]) -> str:
    """Return a short hash of the jobs' cases, drivers, agents and models, by which `--resume` finds its own run."""
    sides = sorted({repr((job.name, job.driver, job.agent, job.subagent, job.model)) for job in jobs})
    return hashlib.sha256(repr(sides).encode()).hexdigest()[:4]


class Run:
    """One run of `trace record` or `trace replay`, and what came of it.

    `errors` say why some jobs were not done, and `left_out` counts those for each reason.
    `replayed` gives, for the trace of each replay, its original's id and what was found.
    """

    def __init__(self, options: RunOptions, limits: Limits, note: Progress, run_id: str) -> None:
        self.id = run_id
        self.recorded: list[Recorded] = []
        self.replayed: dict[str, tuple[str, Findings]] = {}
        self.redactions = 0
        self.spent, self.is_estimated, self.unpriced_models = 0.0, False, set[str]()
        self.errors: list[str] = []
        self.left_out: Counter[str] = Counter()
        self._options, self._limits, self._note = options, limits, note
        self._stop = Stop()
        self._lock = threading.Lock()
        self._halted = False
        self._unusable: set[str] = set()

    def record(self, jobs: Sequence[Job], progress: Progress) -> None:
        """Run the jobs and store their traces. A job's failure is noted, and not raised."""
        drivers = {name: DRIVERS[name]() for name in dict.fromkeys(job.driver for job in jobs)}
        for name, driver in () if self._options.url else drivers.items():
            try:
                driver.check_installed()
            except AgentError as error:
                if len(drivers) == 1:
                    raise
                self.errors.append(str(error))
                self._unusable.add(_no_start(name))
        self._recorder = Recorder(self._options, drivers, self.id, self._stop, self._note)
        prepare_to_record(self._options.backend, self._recorder.redactor, self._options.project.settings.tools)
        with self._stop.on_signals(), ThreadPoolExecutor(self._limits.jobs) as pool:
            futures = [
                pool.submit(
                    self._work, job, prefixed(f"[{number}/{len(jobs)}] {_title(job, len(drivers) > 1)}: ", progress)
                )
                for number, job in enumerate(jobs, 1)
            ]
            while wait(futures, timeout=0.1).not_done:  # signal handlers run in this thread only
                pass
        for future in futures:
            future.result()
        if self._stop.requested:
            self.errors.append("Interrupted.")

    def _work(self, job: Job, progress: Progress) -> None:
        try:
            with suppress(StoppedError):
                self._try(job, progress)
        except (TraceError, OSError) as error:
            with self._lock:
                self.left_out[self._learn_from(error, job)] += 1
        except BaseException:
            self._halted = True
            raise

    def _try(self, job: Job, progress: Progress) -> None:
        for retry in range(self._limits.retries + 1):
            with self._lock:
                if reason := self._reason_to_skip(job):
                    self.left_out[reason] += 1
                    return
            attempt = self._recorder.attempt(job, progress, may_retry=retry < self._limits.retries)
            with self._lock:
                self._count(attempt, job)
            if not attempt.retry:
                return
            reason = self._recorder.redactor.redact(attempt.ending.reason)
            log.warning("%s: the provider failed, so it starts again (%s).", job.name, reason)
            self._stop.sleep(min(2**retry, _LONGEST_PAUSE_SECONDS))

    def _reason_to_skip(self, job: Job) -> str | None:
        if self._halted or self._stop.requested:
            return "the run stopped"
        if self._limits.max_cost is not None and self.spent >= self._limits.max_cost:
            return f"--max-cost {self._limits.max_cost:g} was reached"
        return next((reason for reason in _dooms(job).values() if reason in self._unusable), None)

    def _count(self, attempt: Attempt, job: Job) -> None:
        self.spent += attempt.spending.cost
        self.is_estimated |= attempt.spending.is_estimated
        for model in sorted({*attempt.spending.unpriced_models} - self.unpriced_models):
            self.unpriced_models.add(model)
            if self._limits.max_cost is not None:
                log.warning("There is no price for %s, so --max-cost does not limit it. %s", model, ADD_A_PRICE)
        self.redactions += attempt.redactions
        reason = self._learn_from(problem, job) if (problem := attempt.ending.problem) else None
        if trace := attempt.trace:
            self.recorded.append(Recorded(trace.trace_id, job.name, trace.outcome, trace.retried))
            if trace.replay_of and attempt.findings:
                self.replayed[trace.trace_id] = (trace.replay_of, attempt.findings)
        elif not attempt.retry:
            why = self._recorder.redactor.redact(attempt.ending.reason or attempt.ending.outcome)
            self.left_out[reason or f"{job.name} ended with nothing to store ({why})"] += 1

    def _learn_from(self, error: Exception, job: Job) -> str:
        """Note which other jobs `error` dooms, and return that as the reason to leave one out."""
        if (message := self._recorder.redactor.redact(str(error))) not in self.errors:
            self.errors.append(message)
        if reason := _dooms(job).get(type(error)):
            self._unusable.add(reason)
            return reason
        self._halted |= not isinstance(error, ScriptRanOutError)
        return "the run stopped"


def _dooms(job: Job) -> dict[type[Exception], str]:
    """Return the reason that each of these errors gives to leave out the jobs that are like this one."""
    agents = " or ".join(filter(None, (job.agent, job.subagent)))
    model = job.model or f"the model of {job.agent or 'the default agent'}"
    return {
        CannotStartError: _no_start(job.driver),
        UnknownAgentError: f"{job.driver} has no agent {agents}",
        ModelRefusedError: f"{model} cannot be used on {job.driver}",
    }


def _no_start(driver: str) -> str:
    return f"{driver} cannot start"


def _title(job: Job, names_driver: bool) -> str:
    return f"{job.name} on {job.driver}" if names_driver else job.name
