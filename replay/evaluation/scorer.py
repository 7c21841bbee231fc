"""The scorer: the one way from traces to verdicts, and the only user of the engine.

Its results are tables in the snapshot's schema `scores`, which any caller may read:

- `verdicts`: a row for each rule on each trace, with `why` it is unknown
- `violations`: a row for each violation
- `trace_verdicts`: a row for each trace, with its `reason` and the facts that reports group by
- `right_answers`, after `attach_labels`: a row for each rule on each trace whose right verdict is known

The schema `internal` is the engine's and the scorer's alone.
"""

from collections.abc import Iterable
from contextlib import closing
from functools import partial

from evaluators.engine.engine import Engine, group_figures
from evaluators.engine.inputs import install_cases, install_labels
from evaluators.engine.scheduler import set_variables
from evaluators.rulebook.definitions import PHRASE_MACROS, names_in
from evaluators.rulebook.evaluators import Evaluators
from evaluators.rulebook.impact import VersionChange
from evaluators.rulebook.labels import Label
from evaluators.rulebook.profiles import profile_named
from replay.evaluation import paired
from replay.evaluation.batches import in_batches, is_one_batch
from replay.evaluation.survey import surveyed
from tracestore.query.snapshot import Snapshot

_TABLES = ("scores.verdicts", "scores.violations", "scores.trace_verdicts")


def score(snapshot: Snapshot, by: Evaluators | VersionChange, *, figures: bool = False, ray: str | None = None) -> None:
    """Score the selected traces, however many, and make the view `cases` and the tables in `scores`.

    By a `VersionChange`, those are the tables of `paired.sql`. `figures` adds the view `figures`.
    `ray` is the address of a cluster that is to do the work.
    """
    newest = by.new if isinstance(by, VersionChange) else by
    if not newest.survey:  # or the snapshot may lack some of the store
        query = "SELECT DISTINCT trace_agent FROM store.copies WHERE trace_agent NOTNULL"
        newest.check_agents([agent for (agent,) in snapshot.rows(query)])
    is_whole = is_one_batch(snapshot, ray)
    if isinstance(by, VersionChange):
        by = by if is_whole else paired.with_surveys(by, snapshot)
        prepare, judge, tables = partial(paired.prepare, by), partial(paired.judge, by), [*paired.TABLES]
    else:
        by = by if is_whole else surveyed(snapshot, by, figures=figures)
        prepare, judge = partial(attach_cases, evaluators=by), partial(_judge, by, figures)
        tables = [*_TABLES, "store.costs", *["internal.figures"] * figures]
    in_batches(snapshot, prepare, judge, tables, ray=ray)
    if figures and isinstance(by, Evaluators):
        snapshot.execute("""
            CREATE OR REPLACE TABLE internal.all_figures AS FROM internal.figures;
            CREATE OR REPLACE TABLE figures AS FROM internal.figures""")


def group_by(snapshot: Snapshot, evaluators: Evaluators, condition: str, *parameters: object) -> None:
    """Make `grouped_figures` of the traces that meet `condition`, after a `score` with figures."""
    snapshot.execute(
        f"""CREATE OR REPLACE TABLE internal.figures AS
        FROM internal.all_figures SEMI JOIN (FROM store.selected WHERE {condition}) USING (trace_id)""",
        *parameters,
    )
    group_figures(snapshot, evaluators)
    snapshot.execute("CREATE OR REPLACE TABLE figures AS FROM internal.all_figures")


def attach_cases(snapshot: Snapshot, evaluators: Evaluators) -> None:
    """Make the view `cases`, without scoring."""
    install_cases(snapshot, evaluators.cases)


def attach_labels(snapshot: Snapshot, labels: Iterable[Label]) -> None:
    """Make `scores.right_answers` and the view `labels`, from `labels` and from what the `cases` expect."""
    install_labels(snapshot, labels)


def build_views(snapshot: Snapshot, evaluators: Evaluators, sql: str, listed: Iterable[str] = ()) -> None:
    """Make the shared views and phrases that `sql` uses. Other views that are `listed` get only their columns."""
    engine = Engine(snapshot, evaluators)
    profile = profile_named(evaluators.profile or "openagent", evaluators.profiles)
    engine.build_views(sql, profile)
    engine.build_views(" ".join(listed), profile, empty=True)
    if names_in(sql) & PHRASE_MACROS:
        set_variables(snapshot, evaluators.rulebook.phrasebook.variables())


def rehearse(evaluators: Evaluators) -> None:
    """Run the chosen rules under every profile on no trace, which finds the broken ones at little cost."""
    with closing(Snapshot([])) as nothing:
        attach_cases(nothing, evaluators)
        Engine(nothing, evaluators).rehearse()


def _judge(evaluators: Evaluators, figures: bool, snapshot: Snapshot) -> None:
    Engine(snapshot, evaluators).judge(figures=figures)
