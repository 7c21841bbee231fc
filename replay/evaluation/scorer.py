"""The scorer: the one way from traces to verdicts, and the only user of the engine.

Its results are tables in the snapshot's schema `scores`, which any caller may read:

- `verdicts`: a row for each rule on each trace, with `why` it is unknown
- `violations`: a row for each violation
- `trace_verdicts`: a row for each trace, with its `reason`, its gravest `severity`, and the facts that reports go by
- `figures`, if they are asked for: a row for each trace
- `right_answers`, after `attach_labels`: a row for each rule on each trace whose right verdict is known

The schema `internal` is the engine's and the scorer's alone.
"""

from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

from evaluators.engine.cohorts import trim
from evaluators.engine.engine import Engine
from evaluators.engine.inputs import install_cases, install_labels, run_script
from evaluators.engine.jobs import OUTLINES, RULE_ROWS, ScoringJob, job_for
from evaluators.engine.ledger import Ledger, Pass
from evaluators.engine.scheduler import set_variables
from evaluators.rulebook.definitions import BEHAVIOR, FIGURES, PHRASE_MACROS, names_in
from evaluators.rulebook.evaluators import Evaluators, SelectionSurvey
from evaluators.rulebook.labels import Label
from evaluators.rulebook.profiles import FALLBACK, Profile, profile_named
from replay.evaluation.batches import in_batches, is_one_batch, joined
from tracestore.query.snapshot import Shard, Snapshot

if TYPE_CHECKING:
    import pyarrow as pa

    from replay.evaluation.ray_cluster import Cluster


def score(snapshot: Snapshot, evaluators: Evaluators, *, figures: bool = False, ray: str | None = None) -> None:
    """Score the selected traces, however many, and make the view `cases` and the tables in `scores`.

    `ray` is the address of a cluster that is to do what the cache does not have.
    """
    check_agents(snapshot, evaluators)
    score_rules(snapshot, evaluators, [*evaluators.rulebook.rules, BEHAVIOR, OUTLINES, *[FIGURES] * figures], ray)
    run_script(snapshot, "trace_verdicts.sql")


def score_rules(snapshot: Snapshot, evaluators: Evaluators, names: Collection[str], ray: str | None = None) -> None:
    """As `score`, by the rules among `names`, and with no verdict on whole traces."""
    rulebook, survey = evaluators.rulebook, evaluators.survey or SelectionSurvey(set(), {})
    rulebook.phrasebook.check(rulebook.home)
    attach_cases(snapshot, evaluators)
    ledger = Ledger(snapshot, evaluators, {*names} - survey.rules)
    with joined(ray) as cluster:
        for each in ledger.passes():
            _do(each, snapshot, evaluators, ledger, cluster)
    snapshot.limit_memory(not is_one_batch(snapshot) and not evaluators.comparing)
    for table, rows in survey.tables.items():
        snapshot.register("given", rows)
        ledger.add(table, "FROM given SEMI JOIN store.selected USING (trace_id)")
    ledger.close()
    trim(snapshot)


def survey_of(snapshot: Snapshot, evaluators: Evaluators, names: set[str]) -> SelectionSurvey:
    """Run the rules in `names`, which compare traces, and keep their rows for other snapshots."""
    score_rules(snapshot, evaluators, names)
    tables = [RULE_ROWS, *["scores.figures"] * (FIGURES in names)]
    return SelectionSurvey(names, {table: snapshot.arrow(f"FROM {table}") for table in tables})


def check_agents(snapshot: Snapshot, evaluators: Evaluators) -> None:
    if not evaluators.survey:  # or the snapshot may lack some of the store
        query = "SELECT DISTINCT trace_agent FROM store.copies WHERE trace_agent NOTNULL"
        evaluators.check_agents([agent for (agent,) in snapshot.rows(query)])


def fingerprint_of(name: str, profile: Profile, evaluators: Evaluators) -> tuple[str, bool]:
    """What a rule's rows depend on besides the traces, and whether it reads their cases."""
    fingerprint = job_for(name, profile, evaluators).fingerprint
    return fingerprint.digest, fingerprint.reads_cases


def group_by(snapshot: Snapshot, evaluators: Evaluators, condition: str, *parameters: object) -> None:
    """Make `grouped_figures` of the traces that meet `condition`, after a `score` with figures."""
    Engine(snapshot, evaluators, evaluators.profiles[FALLBACK]).group_figures(condition, *parameters)


def attach_cases(snapshot: Snapshot, evaluators: Evaluators) -> None:
    """Make the view `cases`, without scoring."""
    install_cases(snapshot, evaluators.cases)


def attach_labels(snapshot: Snapshot, labels: Iterable[Label]) -> None:
    """Make `scores.right_answers` and the view `labels`, from `labels` and from what the `cases` expect."""
    install_labels(snapshot, labels)


def build_views(snapshot: Snapshot, evaluators: Evaluators, sql: str, listed: Collection[str] = ()) -> None:
    """Make the shared views, costs and phrases that `sql` uses. Others that are `listed` get only their columns."""
    rulebook, words = evaluators.rulebook, names_in(sql)
    rulebook.phrasebook.check(rulebook.home)
    engine = Engine(snapshot, evaluators, profile_named(evaluators.profile or "openagent", evaluators.profiles))
    engine.build_views(words)
    if listed:
        engine.list_views(listed)
    if words & PHRASE_MACROS:
        set_variables(snapshot, rulebook.phrasebook.variables())
    trim(snapshot)


def rehearse(evaluators: Evaluators) -> None:
    """Run the chosen rules under every profile on no trace, which finds the broken ones at little cost."""
    evaluators.rulebook.phrasebook.check(evaluators.rulebook.home)
    with closing(Snapshot([])) as nothing:
        attach_cases(nothing, evaluators)
        done: set[ScoringJob] = set()
        for profile in evaluators.profiles.values():
            jobs = [job_for(name, profile, evaluators) for name in evaluators.only or evaluators.rulebook.rules]
            engine = Engine(nothing, evaluators, profile)
            engine.run([job for job in jobs if job not in done])
            engine.build_views({"grouped_figures"})
            done.update(jobs)


def _do(work: Pass, snapshot: Snapshot, evaluators: Evaluators, ledger: Ledger, cluster: "Cluster | None") -> None:
    if work.traces:
        snapshot.focus(work.traces)
    in_one = work.compares or (not cluster and is_one_batch(snapshot))
    snapshot.limit_memory(not in_one)
    if in_one:
        ledger.enter(work, Engine(snapshot, evaluators, work.profile).run([*work.jobs]))
    else:
        run = partial(_run, evaluators, work.profile, [*work.jobs])
        in_batches(snapshot, run, partial(_enter, snapshot, ledger, work), cluster)
    if work.traces:
        snapshot.focus()


def _run(evaluators: Evaluators, profile: Profile, jobs: Sequence[ScoringJob], batch: Snapshot) -> list["pa.Table"]:
    attach_cases(batch, evaluators)
    return [batch.arrow(rows) for rows in Engine(batch, evaluators, profile).run(jobs)]


def _enter(snapshot: Snapshot, ledger: Ledger, work: Pass, shard: Shard, tables: Sequence["pa.Table"]) -> None:
    snapshot.register("batch_traces", shard.selected)
    for number, table in enumerate(tables):
        snapshot.register(f"batch_{number}", table)
    rows = [f"FROM batch_{number}" for number in range(len(tables))]
    ledger.enter(work, rows, "trace_id IN (SELECT trace_id FROM batch_traces)")
