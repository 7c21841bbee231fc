"""The engine: which rules judge which of a snapshot's traces, and the verdicts that follow from their findings."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from evaluators.engine.inputs import SCHEMAS
from evaluators.engine.queries import QueryRunner, among
from evaluators.engine.scheduler import Scheduler
from evaluators.rulebook.definitions import BEHAVIOR, FIGURES, Definition
from evaluators.rulebook.evaluators import Evaluators, SelectionSurvey
from evaluators.rulebook.profiles import FALLBACK, Profile, profile_named
from tracestore.query.snapshot import Snapshot
from tracestore.query.sqltext import identifier, literal

# Where shared views, those of older commits too, find the facts of each trace.
_SCOPE = f"{SCHEMAS}; CREATE OR REPLACE VIEW internal.scope AS FROM store.scope"
_TABLES = """
    CREATE OR REPLACE TABLE internal.judged (trace_id VARCHAR, profile VARCHAR, rule VARCHAR);
    CREATE OR REPLACE TABLE internal.rule_verdicts (
        trace_id VARCHAR, profile VARCHAR, rule VARCHAR, lacks VARCHAR[], applies BOOLEAN);
    CREATE OR REPLACE TABLE internal.findings (
        trace_id VARCHAR, rule VARCHAR, type VARCHAR, severity VARCHAR, seq BIGINT, message VARCHAR,
        expected BOOLEAN)"""
_USED_PROFILES = "SELECT DISTINCT profile FROM internal.profiles ORDER BY 1"

# The marks of a cost are added here, so that a user's own view `figures` need not have them.
_FIGURES = """
    SELECT figures.*, cost_estimated IS TRUE AS cost_estimated, coalesce(unpriced_models, []) AS unpriced_models
    FROM figures LEFT JOIN store.costs USING (trace_id)"""

# The views that stand as tables, each with a mark of the traces and parameters that it was made with.
Built = dict[str, str]


class Engine:
    """One version of the evaluators at work on a snapshot.

    The snapshot must have the view `cases` wherever a query uses it.
    """

    def __init__(self, snapshot: Snapshot, evaluators: Evaluators, built: Built | None = None) -> None:
        """Install the rulebook's macros. `built` are the views that another engine left when it retired."""
        self._snapshot = snapshot
        self._rulebook = rulebook = evaluators.rulebook
        self._profiles, self._only, self._forced_profile = evaluators.profiles, evaluators.only, evaluators.profile
        self._survey = evaluators.survey or SelectionSurvey(set(), {})
        self._built = built or {}
        self._focused: list[Profile] | None = None
        rulebook.phrasebook.check(rulebook.home)
        snapshot.complete(evaluators.project.settings)
        snapshot.execute(_SCOPE)
        snapshot.execute(
            ";".join(f"CREATE OR REPLACE {text.split(maxsplit=1)[1]}" for text in rulebook.macros.values())
        )

    def judge(self, *, figures: bool = False) -> None:
        """Make the tables of `verdicts.sql` and `trace_verdicts.sql`, and if asked `internal.figures`."""
        self.judge_rules([*self._rulebook.rules, BEHAVIOR], figures=figures)
        self._run_script("trace_verdicts.sql")

    def judge_rules(self, names: Collection[str], *, figures: bool = False) -> None:
        """Make the tables of `verdicts.sql` by the rules among `names`, with no verdict on whole traces."""
        self._find(names, figures and FIGURES not in self._survey.rules)
        for table, rows in self._survey.tables.items():
            self._snapshot.register("given", rows)
            self._snapshot.execute(
                "CREATE OR REPLACE TABLE internal.figures AS FROM given SEMI JOIN store.scope USING (trace_id)"
                if table == "figures"
                else f"INSERT INTO internal.{table} FROM given SEMI JOIN internal.judged USING (trace_id, rule)"
            )
        self._run_script("verdicts.sql")

    def survey(self, names: set[str]) -> SelectionSurvey:
        """Run the rules in `names`, which may hold `FIGURES`, and keep their rows for other engines."""
        self._find(names, FIGURES in names)
        tables = ["rule_verdicts", "findings", *["figures"] * (FIGURES in names)]
        return SelectionSurvey(names, {table: self._snapshot.arrow(f"FROM internal.{table}") for table in tables})

    def retire(self, keeping: Collection[str] = ()) -> Built:
        """Remove what another version of the rules must not find, which is all but the views in `keeping`."""
        kept = {name: mark for name, mark in self._built.items() if name in keeping}
        statements = [
            *(f"DROP TABLE {identifier(name)}" for name in self._built.keys() - kept.keys()),
            *(f"DROP MACRO {identifier(name)}" for name in self._rulebook.macros),
        ]
        self._snapshot.execute(";".join(statements))
        return kept

    def rehearse(self) -> None:
        """Run the chosen rules under every profile. On an empty snapshot, this finds the broken ones at no cost."""
        self._snapshot.execute(_TABLES)
        for group in _alike(self._profiles.values(), self._rulebook.views.values()):
            self._run(group, {each.name: set(self._only or self._rulebook.rules) for each in group}, "grouped_figures")

    def build_views(self, sql: str, profile: Profile, *, empty: bool = False) -> None:
        """Materialise the views that `sql` uses and that are not there yet. `empty` gives them their columns only."""
        with self._running(profile) as (_, runner):
            runner.build_views(sql, empty=empty)

    def _find(self, names: Collection[str], figures: bool) -> None:
        """Note which of the rules in `names` judge each trace, and run those that the survey lacks."""
        self._snapshot.execute(_TABLES)
        self._assign_profiles()
        used = [self._profiles[name] for (name,) in self._snapshot.rows(_USED_PROFILES)]
        rules = {each.name: self._assign_rules(each, names) - self._survey.rules for each in used}
        groups = _alike(used, self._rulebook.views.values())
        for number, group in enumerate(groups):
            wanted = set([FIGURES] * figures).union(*(rules[each.name] for each in group))
            self._focus(group if len(groups) > 1 and not wanted & self._rulebook.comparing else None)
            self._run(group, {each.name: rules[each.name] for each in group}, "figures" * figures)
            if figures:
                verb = "INSERT INTO internal.figures" if number else "CREATE OR REPLACE TABLE internal.figures AS"
                self._snapshot.execute(f"{verb} {_FIGURES} WHERE {_judged_by(group)}")
        self._focus(None)

    def _focus(self, group: list[Profile] | None) -> None:
        """Make the views show the traces of these profiles, or all."""
        if group:
            self._snapshot.focus(_judged_by(group))
        elif self._focused:
            self._snapshot.focus()
        self._focused = group

    def _run_script(self, name: str) -> None:
        self._snapshot.execute(Path(__file__).with_name(name).read_text(encoding="utf-8"))

    def _assign_profiles(self) -> None:
        choices = "".join(
            f"WHEN agent_key(trace_agent) = agent_key({literal(agent)}) THEN {literal(profile.name)} "
            for profile in self._profiles.values()
            for agent in profile.agents
        )
        choice = (
            f"CASE {choices} WHEN true THEN '{FALLBACK}' END"
            if self._forced_profile is None
            else literal(profile_named(self._forced_profile, self._profiles).name)
        )
        self._snapshot.execute(
            f"CREATE OR REPLACE TABLE internal.profiles AS SELECT trace_id, {choice} AS profile FROM store.selected"
        )

    def _assign_rules(self, profile: Profile, names: Collection[str]) -> set[str]:
        """Note which rules judge each trace of `profile`, and return them all."""
        self._snapshot.execute(
            """
            INSERT INTO internal.judged
            SELECT DISTINCT trace_id, profile, rule FROM (
                SELECT trace_id, unnest($1::VARCHAR[]) AS rule FROM store.scope
                UNION ALL
                SELECT trace_id, unnest([e.rule FOR e IN expected_violations] || rules_on || policies || [$3])
                FROM cases WHERE NOT $2
            ) JOIN internal.profiles USING (trace_id) LEFT JOIN cases USING (trace_id)
            WHERE profile = $4 AND list_contains($5::VARCHAR[], rule)
                AND if(cases.case_path IS NULL, rule <> $3, NOT list_contains(rules_off, rule))""",
            list(self._only or profile.rules),
            bool(self._only),
            BEHAVIOR,
            profile.name,
            list(names),
        )
        query = "SELECT DISTINCT rule FROM internal.judged WHERE profile = ?"
        return {name for (name,) in self._snapshot.rows(query, profile.name)}

    @contextmanager
    def _running(self, profile: Profile) -> Iterator[tuple[Scheduler, QueryRunner]]:
        mark = repr([self._focused, [profile.values_for(view) for view in self._rulebook.views.values()]])
        with Scheduler(self._snapshot) as scheduler:
            runner = QueryRunner(
                scheduler, self._rulebook, profile, {name for name, made in self._built.items() if made == mark}
            )
            yield scheduler, runner
        self._built |= dict.fromkeys(runner.views, mark)

    def _run(self, group: list[Profile], rules: dict[str, set[str]], views: str) -> None:
        """Run the `rules` of each profile in `group`, which can share their views. `views` are wanted besides."""
        with self._running(group[0]) as (scheduler, runner):
            tasks = [
                scheduler.start(partial(runner.rule, rule, profiles))
                for rule in self._rulebook.rules.values()
                for profiles in _alike((each for each in group if rule.name in rules[each.name]), [rule])
            ]
            if any(BEHAVIOR in names for names in rules.values()):
                tasks += [
                    scheduler.start(partial(runner.expectation, each, group)) for each in self._rulebook.expectations
                ]
            for task in tasks + runner.start_views(views):  # in order, so that of two errors it is always the same one
                task.result()


def group_figures(snapshot: Snapshot, evaluators: Evaluators) -> None:
    """Make the table `figures` from `internal.figures`, and `grouped_figures` from that."""
    snapshot.execute(f"{_SCOPE}; CREATE OR REPLACE TABLE figures AS FROM internal.figures")
    with Scheduler(snapshot) as scheduler:
        standing = [view.name for view in evaluators.rulebook.views_used_by("figures")]
        QueryRunner(scheduler, evaluators.rulebook, evaluators.profiles[FALLBACK], standing).build_views(
            "grouped_figures"
        )


def _judged_by(profiles: list[Profile]) -> str:
    return f"trace_id IN (SELECT trace_id FROM internal.profiles WHERE {among(profiles)})"


def _alike(profiles: Iterable[Profile], definitions: Collection[Definition]) -> list[list[Profile]]:
    """The profiles in groups that give `definitions` the same parameters."""
    groups: dict[str, list[Profile]] = defaultdict(list)
    for profile in profiles:
        groups[repr([profile.values_for(definition) for definition in definitions])].append(profile)
    return list(groups.values())
