"""The ledger of a scoring: which jobs each trace needs, what the cache has of them, and what is left to run."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from evaluators.engine.cohorts import Cohorts, Part, RowFile
from evaluators.engine.inputs import run_script
from evaluators.engine.jobs import OUTLINES, RULE_ROWS, SUMMARIES, ScoringJob, job_for
from evaluators.rulebook.definitions import BEHAVIOR
from evaluators.rulebook.evaluators import Evaluators
from evaluators.rulebook.profiles import FALLBACK, Profile, profile_named
from tracestore.query.snapshot import Snapshot
from tracestore.query.sqltext import literal

MANY_TRACES = 2_000
_TABLES = f"""
    CREATE OR REPLACE TABLE {RULE_ROWS} (
        trace_id VARCHAR, rule VARCHAR, verdict VARCHAR, type VARCHAR, severity VARCHAR, seq BIGINT, message VARCHAR);
    CREATE OR REPLACE TABLE scores.outlines (trace_id VARCHAR, is_empty BOOLEAN, is_unused BOOLEAN, title VARCHAR)"""


class Pass(NamedTuple):
    """One run of the engine on the `traces` that meet a condition, or on all. Each of its `jobs` is wanted of some.

    It may be cut into batches unless it `compares` traces.
    """

    jobs: dict[ScoringJob, set[Part]]
    parts: set[Part]
    traces: str | None
    profile: Profile
    compares: bool


class Ledger:
    """The results of the jobs in `names` on a snapshot's selected traces, as they come in.

    Where the traces are many, the rules' rows stay in their files: a report reads few of the messages.
    """

    def __init__(self, snapshot: Snapshot, evaluators: Evaluators, names: Collection[str]) -> None:
        """Enter what the cache has."""
        self._snapshot, self._evaluators, self._many = snapshot, evaluators, snapshot.count() >= MANY_TRACES
        self._tables, self._copies = {RULE_ROWS, f"scores.{OUTLINES[1:]}"}, list[RowFile]()
        snapshot.execute(_TABLES)
        if snapshot.answer_files:
            snapshot.show_answers(evaluators.project.settings)
        self._cohorts = Cohorts(snapshot, has_cases=bool(evaluators.cases.rows), profile=_profile_sql(evaluators))
        job = cache(lambda name, profile: job_for(name, evaluators.profiles[profile], evaluators))
        needs = {
            (profile, case): [job(name, profile) for name in _wanted(profile, case, evaluators) if name in names]
            for profile, case in self._cohorts.kinds()
        }
        self._parts = self._cohorts.divide(snapshot, {each.fingerprint for jobs in needs.values() for each in jobs})
        self._wanted: dict[ScoringJob, set[Part]] = defaultdict(set)
        for part in self._parts:
            for each in needs[part.profile, part.case_path]:
                self._wanted[each].add(part)
        self._pending = {each: parts - self._recall(each, parts) for each, parts in self._wanted.items()}
        if not self._many:
            self._load(RULE_ROWS, self._copies)
            self._copies = []

    def passes(self) -> Iterator[Pass]:
        """The runs that are left. Profiles share one if they give the views the same parameters."""
        evaluators, groups = self._evaluators, defaultdict[str, set[Part]](set)
        views = evaluators.rulebook.views.values()
        settings = {name: repr(list(map(each.values_for, views))) for name, each in evaluators.profiles.items()}
        for part in self._parts:
            groups[settings[part.profile]].add(part)
        for group in groups.values():
            profile = evaluators.profiles[min(part.profile for part in group)]
            comparing = {job for job in self._pending if job.name in evaluators.rulebook.comparing}
            others = self._of(self._pending.keys() - comparing, group)
            for parts in filter(None, self._split(others)):
                traces = self._cohorts.among(parts) if len(parts) < len(self._parts) else None
                yield Pass(self._of(others, parts), parts, traces, profile, False)
            if jobs := self._of(comparing, group):
                yield Pass(jobs, set(self._parts), None, profile, True)

    def enter(self, done: Pass, rows: Sequence[str], batch: str | None = None) -> None:
        """Enter and cache the `rows` of each job of a pass, or of its traces that meet the condition `batch`."""
        cohort = self._cohorts.cohort(self._snapshot, batch or done.traces or "true")
        for (job, parts), query in zip(done.jobs.items(), rows, strict=True):
            file = self._cohorts.keep(self._snapshot, job.fingerprint, query, cohort)
            if file and self._many and job.table == RULE_ROWS:
                self._copies.append(RowFile(file, parts, parts == done.parts))
                continue
            self.add(job.table, query if parts == done.parts else f"FROM ({query}) WHERE {self._cohorts.among(parts)}")
            if file:
                file.unlink()

    def add(self, table: str, rows: str) -> None:
        verb = f"INSERT INTO {table}" if table in self._tables else f"CREATE OR REPLACE TABLE {table} AS"
        self._snapshot.execute(f"{verb} {rows}")
        self._tables.add(table)

    def close(self) -> None:
        """Make `scores.verdicts` and `scores.violations`."""
        files = f" UNION ALL {self._cohorts.rows_of(self._copies)}" if self._copies else ""
        self._snapshot.execute(f"CREATE OR REPLACE VIEW internal.results AS FROM {RULE_ROWS}{files}")
        run_script(self._snapshot, "results.sql")
        if self._evaluators.cases.rows:
            run_script(self._snapshot, "case_verdicts.sql")

    def _recall(self, job: ScoringJob, parts: set[Part]) -> set[Part]:
        copies = self._cohorts.find(self._snapshot, job.fingerprint, parts)
        if job.table == RULE_ROWS:
            self._copies += copies
        else:
            self._load(job.table, copies)
        return {part for copy in copies for part in copy.parts}

    def _load(self, table: str, copies: Sequence[RowFile]) -> None:
        if copies:
            self.add(table, self._cohorts.rows_of(copies))
        for copy in copies:
            copy.file.unlink()

    def _of(self, jobs: Collection[ScoringJob], parts: set[Part]) -> dict[ScoringJob, set[Part]]:
        """What is left of these jobs for these traces."""
        in_order = sorted(self._pending.items(), key=lambda item: (item[0].name == BEHAVIOR, item[0].name[0] == "/"))
        return {job: left & parts for job, left in in_order if job in jobs and left & parts}

    def _split(self, jobs: dict[ScoringJob, set[Part]]) -> tuple[set[Part], set[Part]]:
        """The few traces that need jobs which the rest have had, and the rest.

        So new traces beside a changed rule do not make every rule run on all.
        """
        parts = set[Part]().union(*jobs.values())
        few = set[Part]().union(
            *(left for job, left in jobs.items() if 2 * _events(left) < _events(self._wanted[job] & parts))
        )
        return few, parts - few


def _events(parts: Iterable[Part]) -> int:
    return sum(part.events for part in parts)


def _wanted(profile: str, case_path: str | None, evaluators: Evaluators) -> list[str]:
    """The rules that judge a trace of this profile and case, and the summaries."""
    rules = {*(evaluators.only or evaluators.profiles[profile].rules)}
    if case_path is None:
        rules.discard(BEHAVIOR)
    else:
        case = evaluators.cases.rows[case_path]
        if not evaluators.only:
            rules |= {BEHAVIOR, *(each["rule"] for each in case["expected_violations"])}
            rules |= {*case["rules_on"], *case["policies"]}
        rules -= {*case["rules_off"]}
    return [*sorted(rules), *SUMMARIES]


def _profile_sql(evaluators: Evaluators) -> str:
    if evaluators.profile is not None:
        return literal(profile_named(evaluators.profile, evaluators.profiles).name)
    choices = "".join(
        f"WHEN agent_key(trace_agent) = agent_key({literal(agent)}) THEN {literal(profile.name)} "
        for profile in evaluators.profiles.values()
        for agent in profile.agents
    )
    return f"CASE {choices} WHEN true THEN '{FALLBACK}' END"
