"""The scoring of a change: both versions judge the same traces, but only where their verdicts may differ."""

from pathlib import Path
from typing import NamedTuple, Self

from evaluators.rulebook.definitions import BEHAVIOR
from evaluators.rulebook.evaluators import Evaluators
from replay.evaluation.scorer import attach_cases, check_agents, fingerprint_of, score, score_rules
from replay.evaluation.survey import surveyed
from tracestore.config.agents import agent_key
from tracestore.query.snapshot import Snapshot


class VersionChange(NamedTuple):
    """Two versions of the evaluators, with the paths of the `cases` that differ.

    `rules` may answer otherwise for a trace whose case is the same.
    """

    old: Evaluators
    new: Evaluators
    rules: set[str]
    cases: list[str]

    @classmethod
    def between(cls, old: Evaluators, new: Evaluators) -> Self:
        cases = [name for name, row in new.cases.rows.items() if row != old.cases.rows[name]]
        names = {BEHAVIOR, *old.rulebook.rules, *new.rulebook.rules}
        rules = set()
        for name in names.intersection(new.only or names):
            before, after = _uses(name, old), _uses(name, new)
            # Through such a rule, a trace's verdict may depend on another's case.
            sees_cases = cases and name in new.comparing - {BEHAVIOR} and any(reads for *_, reads in after.values())
            if before != after or sees_cases or _profiles_by_agent(old) != _profiles_by_agent(new):
                rules.add(name)
        return cls(old, new, rules, cases)


def score_change(snapshot: Snapshot, change: VersionChange, ray: str | None) -> None:
    """Make the new version's `cases` and the tables of `paired.sql`.

    The rules that the change reaches judge all traces, and then every rule judges the few that need it.
    """
    check_agents(snapshot, change.new)
    attach_cases(snapshot, change.new)
    one_sided = change.old.rulebook.rules.keys() ^ change.new.rulebook.rules.keys()
    snapshot.execute("CREATE TABLE internal.one_sided_rules AS SELECT unnest(?::VARCHAR[])", list(one_sided))
    snapshot.execute(Path(__file__).with_suffix(".sql").read_text(encoding="utf-8"))
    first = change.rules - {BEHAVIOR}
    snapshot.execute(
        """CREATE TABLE internal.rescored AS SELECT trace_id FROM store.selected
        WHERE case_path IN (SELECT unnest(?)) OR if(case_path IS NULL, ?, ?)""",
        change.cases,
        _idle_profiles(change.old) != _idle_profiles(change.new),
        BEHAVIOR in change.rules,
    )
    if snapshot.rows("SELECT 1 FROM internal.rescored HAVING 2 * count(*) > ?", snapshot.count()):
        _judge_both(change, snapshot, set(), ray, whole=True)
        return
    if first:
        _judge_both(change, snapshot, first, ray, whole=False)
        snapshot.execute("INSERT INTO internal.rescored FROM internal.unsettled")
    if snapshot.rows("FROM internal.rescored LIMIT 1"):
        change = change._replace(old=surveyed(snapshot, change.old), new=surveyed(snapshot, change.new))
        with snapshot.narrowed("trace_id IN (FROM internal.rescored)"):
            _judge_both(change, snapshot, first, ray, whole=True)
        attach_cases(snapshot, change.new)


def _judge_both(change: VersionChange, snapshot: Snapshot, first: set[str], ray: str | None, *, whole: bool) -> None:
    """Add each version's results: of the `first` rules, or if `whole` of all the others and of each trace."""
    for is_new, evaluators in enumerate((change.old, change.new)):
        with evaluators.origin.naming_errors():
            if whole:
                score(snapshot, evaluators, ray=ray)
            else:
                score_rules(snapshot, evaluators, first & evaluators.rulebook.rules.keys(), ray)
        for table in ("verdicts", "violations"):
            snapshot.execute(
                f"INSERT INTO scores.both_{table} SELECT {is_new}, * FROM scores.{table} "
                f"WHERE list_contains(?::VARCHAR[], rule) <> {whole}",
                list(first),
            )
        if whole:
            snapshot.execute(f"""
                INSERT INTO scores.both_trace_verdicts
                SELECT {is_new}, trace_id, verdict, reason FROM scores.trace_verdicts""")


def _uses(name: str, side: Evaluators) -> dict[str, tuple[bool, str, bool]]:
    """For each profile, whether it has a rule, and the rule's fingerprint with its parameters."""
    profiles = side.profiles.values() if name == BEHAVIOR or name in side.rulebook.rules else ()
    return {each.name: (name in each.rules, *fingerprint_of(name, each, side)) for each in profiles}


def _profiles_by_agent(side: Evaluators) -> dict[str, str]:
    """Each agent's profile, which is the first that names it."""
    profiles = reversed(side.profiles.values())
    return {agent_key(agent): profile.name for profile in profiles for agent in profile.agents}


def _idle_profiles(evaluators: Evaluators) -> set[str]:
    """The profiles with no rule. Their traces are inconclusive, which no rule's verdict shows."""
    return {name for name, profile in evaluators.profiles.items() if not profile.rules}
