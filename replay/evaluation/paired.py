"""The scorer's work on a change: both versions judge the same traces, but only where their verdicts may differ."""

from pathlib import Path

from evaluators.engine.engine import Built, Engine
from evaluators.engine.inputs import install_cases
from evaluators.rulebook.definitions import BEHAVIOR
from evaluators.rulebook.evaluators import Evaluators
from evaluators.rulebook.impact import VersionChange
from replay.evaluation.survey import surveyed
from tracestore.query.snapshot import Snapshot

TABLES = ("scores.both_verdicts", "scores.both_violations", "scores.both_trace_verdicts")


def prepare(change: VersionChange, snapshot: Snapshot) -> None:
    """Make the new version's `cases`, and the empty tables of `paired.sql`."""
    install_cases(snapshot, change.new.cases)
    one_sided = change.old.rulebook.rules.keys() ^ change.new.rulebook.rules.keys()
    snapshot.execute("CREATE TABLE internal.one_sided_rules AS SELECT unnest(?::VARCHAR[])", list(one_sided))
    snapshot.execute(Path(__file__).with_suffix(".sql").read_text(encoding="utf-8"))


def with_surveys(change: VersionChange, snapshot: Snapshot) -> VersionChange:
    return change._replace(old=surveyed(snapshot, change.old), new=surveyed(snapshot, change.new))


def judge(change: VersionChange, snapshot: Snapshot) -> None:
    """Fill those tables: by the rules that the change reaches, then by every rule on the few traces that need it."""
    first = change.rules - {BEHAVIOR}
    snapshot.execute(
        """CREATE TABLE internal.rescored AS SELECT trace_id FROM store.selected
        WHERE case_path IN (SELECT unnest(?)) OR if(case_path IS NULL, ?, ?)""",
        change.cases,
        _idle_profiles(change.old) != _idle_profiles(change.new),
        BEHAVIOR in change.rules,
    )
    if snapshot.rows("SELECT 1 FROM internal.rescored HAVING 2 * count(*) > ?", snapshot.count()):
        _judge_both(change, snapshot, set(), whole=True)
        return
    if first:
        _judge_both(change, snapshot, first, whole=False)
        snapshot.execute("INSERT INTO internal.rescored FROM internal.unsettled")
    if snapshot.rows("FROM internal.rescored LIMIT 1"):
        change = with_surveys(change, snapshot)
        with snapshot.narrowed("trace_id IN (FROM internal.rescored)"):
            _judge_both(change, snapshot, first, whole=True)


def _judge_both(change: VersionChange, snapshot: Snapshot, first: set[str], *, whole: bool) -> None:
    """Add each version's results: of the `first` rules, or if `whole` of all the others and of each trace."""
    built: Built = {}
    for is_new, evaluators in enumerate((change.old, change.new)):
        if change.cases:
            install_cases(snapshot, evaluators.cases)
        with evaluators.origin.naming_errors():
            engine = Engine(snapshot, evaluators, built)
            if whole:
                engine.judge()
            else:
                engine.judge_rules(first & evaluators.rulebook.rules.keys())
        built = engine.retire(() if is_new else change.same_views)
        for table, columns in (("verdicts", "trace_id, rule, verdict, why"), ("violations", "*")):
            snapshot.execute(
                f"INSERT INTO scores.both_{table} SELECT {is_new}, {columns} FROM scores.{table} "
                "WHERE NOT list_contains(?::VARCHAR[], rule)",
                list(first) if whole else [],
            )
        if whole:
            snapshot.execute(f"""
                INSERT INTO scores.both_trace_verdicts
                SELECT {is_new}, trace_id, verdict, reason FROM scores.trace_verdicts""")


def _idle_profiles(evaluators: Evaluators) -> set[str]:
    """The profiles with no rule. Their traces are inconclusive, which no rule's verdict shows."""
    return {name for name, profile in evaluators.profiles.items() if not profile.rules}
