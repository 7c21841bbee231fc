"""Runs rules and expectations over a snapshot, each as one query for all the traces that it judges alike."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, get_args

from evaluators.definitions import BEHAVIOR, BUILT_IN, Definition, Rulebook, Severity, blaming
from evaluators.profiles import FALLBACK, Profile, profile_named
from tracestore.errors import QueryError
from tracestore.snapshot import Snapshot
from tracestore.sqltext import identifier, literal

_TABLES = """
    CREATE OR REPLACE TABLE internal.judged (trace_id VARCHAR, profile VARCHAR, rule VARCHAR);
    CREATE OR REPLACE TABLE internal.rule_verdicts (
        trace_id VARCHAR, profile VARCHAR, rule VARCHAR, lacks VARCHAR[], applies BOOLEAN);
    CREATE OR REPLACE TABLE internal.findings (
        trace_id VARCHAR, rule VARCHAR, type VARCHAR, severity VARCHAR, seq BIGINT, message VARCHAR)"""

# The views that stand as tables, each with a mark of the traces and parameters that it was made with.
Built = dict[str, str]


class Engine:
    """The snapshot must have the view `cases` wherever a query uses it."""

    def __init__(
        self, snapshot: Snapshot, rulebook: Rulebook, profiles: dict[str, Profile], built: Built | None = None
    ) -> None:
        """`built` is what another engine left when it retired."""
        self._snapshot = snapshot
        self._rulebook = rulebook
        self._profiles = profiles
        self._built = built or {}
        self._focused: list[Profile] | None = None
        self._variables: set[str] = set()
        self._set(rulebook.phrasebook.variables())
        snapshot.execute(";".join(rulebook.macros.values()))

    def judge(self, only: Sequence[str] = (), profile: str | None = None, *, figures: bool = False) -> None:
        """Make the tables of `verdicts.sql` and `trace_verdicts.sql`, and if asked `figures` and `grouped_figures`.

        `only` replaces each profile's rules, and `profile` each agent's.
        """
        self.judge_rules([*self._rulebook.rules, BEHAVIOR], only, profile, figures=figures)
        self._run_script("trace_verdicts.sql")

    def judge_rules(
        self, names: Collection[str], only: Sequence[str], profile: str | None, *, figures: bool = False
    ) -> None:
        """As `judge`, with only the rules among `names`, and so with no verdict on whole traces."""
        self._snapshot.execute(_TABLES)
        self._assign_profiles(profile)
        used = self._snapshot.rows("SELECT DISTINCT profile FROM internal.profiles ORDER BY 1")
        groups = _alike((self._profiles[name] for (name,) in used), self._rulebook.views.values())
        for number, group in enumerate(groups):
            self._focus(group if len(groups) > 1 else None)
            self._run(group, {each.name: self._assign_rules(each, only, names) for each in group})
            if figures:
                self.build_views("figures", group[0])
                verb = "INSERT INTO internal.figures" if number else "CREATE OR REPLACE TABLE internal.figures AS"
                self._snapshot.execute(f"{verb} FROM figures")
        self._focus(None)
        if figures and used:
            self._snapshot.execute("CREATE OR REPLACE TABLE figures AS FROM internal.figures")
            self._build(self._rulebook.views["grouped_figures"], self._profiles[FALLBACK])
        self._run_script("verdicts.sql")

    def retire(self, keeping: Collection[str] = ()) -> Built:
        """Remove what another version of the rules must not find, which is all but the views in `keeping`."""
        kept = {name: mark for name, mark in self._built.items() if name in keeping}
        statements = [
            *(f"DROP TABLE {identifier(name)}" for name in self._built.keys() - kept.keys()),
            *(f"DROP MACRO {identifier(name)}" for name in self._rulebook.macros),
            *(f"RESET VARIABLE {identifier(name)}" for name in self._variables),
        ]
        self._snapshot.execute(";".join(statements))
        return kept

    def rehearse(self) -> None:
        """Run every rule under every profile. On an empty snapshot, this finds the broken ones at no cost."""
        self._snapshot.execute(_TABLES)
        for group in _alike(self._profiles.values(), self._rulebook.views.values()):
            self._run(group, {each.name: list(self._rulebook.rules) for each in group})
            self.build_views("grouped_figures", group[0])

    def build_views(self, sql: str, profile: Profile, *, empty: bool = False) -> None:
        """Materialise the views that `sql` uses and that are not there yet. `empty` gives them their columns only."""
        mark = repr([self._focused, [profile.values_for(view) for view in self._rulebook.views.values()]])
        for view in self._rulebook.views_used_by(sql):
            if self._built.get(view.name) != mark:
                self._build(view, profile, empty=empty)
                self._built[view.name] = mark

    def _build(self, view: Definition, profile: Profile, *, empty: bool = False) -> None:
        with blaming(view.path, profile.params.keys() & view.header.params):
            self._set(profile.values_for(view))
            query = f"FROM {view.query}{' LIMIT 0' * empty}"
            self._snapshot.execute(f"CREATE OR REPLACE TABLE {identifier(view.name)} AS {query}")

    def _focus(self, group: list[Profile] | None) -> None:
        """On the traces of these profiles, or on all."""
        if group:
            self._snapshot.focus(f"trace_id IN (SELECT trace_id FROM internal.profiles WHERE {_among(group)})")
        elif self._focused:
            self._snapshot.focus()
        self._focused = group

    def _run_script(self, name: str) -> None:
        self._snapshot.execute((BUILT_IN / name).read_text(encoding="utf-8"))

    def _assign_profiles(self, forced: str | None) -> None:
        choices = "".join(
            f"WHEN agent_key(trace_agent) = agent_key({literal(agent)}) THEN {literal(profile.name)} "
            for profile in self._profiles.values()
            for agent in profile.agents
        )
        choice = (
            f"CASE {choices} WHEN true THEN '{FALLBACK}' END"
            if forced is None
            else literal(profile_named(forced, self._profiles).name)
        )
        self._snapshot.execute(
            f"CREATE OR REPLACE TABLE internal.profiles AS SELECT trace_id, {choice} AS profile FROM internal.selected"
        )

    def _assign_rules(self, profile: Profile, only: Sequence[str], names: Collection[str]) -> list[str]:
        """Note which rules judge each trace of `profile`, and return them all."""
        self._snapshot.execute(
            """
            INSERT INTO internal.judged
            SELECT DISTINCT trace_id, profile, rule FROM (
                SELECT trace_id, unnest($1::VARCHAR[]) AS rule FROM internal.scope
                UNION ALL
                SELECT trace_id, unnest([e.rule FOR e IN expected_violations] || rules_on || [$3])
                FROM cases WHERE NOT $2
            ) JOIN internal.profiles USING (trace_id) LEFT JOIN cases USING (trace_id)
            WHERE profile = $4 AND list_contains($5::VARCHAR[], rule)
                AND if(cases.case_path IS NULL, rule <> $3, NOT list_contains(rules_off, rule))""",
            list(only or profile.rules),
            bool(only),
            BEHAVIOR,
            profile.name,
            list(names),
        )
        query = "SELECT DISTINCT rule FROM internal.judged WHERE profile = ?"
        return [name for (name,) in self._snapshot.rows(query, profile.name)]

    def _run(self, group: list[Profile], rules: dict[str, list[str]]) -> None:
        """`group` are profiles that can share their views, and `rules` says which rules each of them runs."""
        views = self._rulebook.views.values()
        shared = {name: value for view in views for name, value in group[0].values_for(view).items()}
        self._set(shared)
        for rule in self._rulebook.rules.values():
            for profiles in _alike((each for each in group if rule.name in rules[each.name]), [rule]):
                self._run_rule(rule, profiles)
                for name in rule.header.params:  # or a later rule that forgot to declare it would work by luck
                    self._snapshot.execute(f"RESET VARIABLE {identifier(name)}")
                self._set({name: shared[name] for name in shared.keys() & rule.header.params})
        if any(BEHAVIOR in names for names in rules.values()):
            for expectation in self._rulebook.expectations:
                if self._snapshot.rows(f"FROM {expectation.applies} LIMIT 1"):
                    self.build_views(expectation.query, group[0])
                    with blaming(expectation.path):
                        self._collect(expectation, BEHAVIOR, f"internal.judged WHERE {_among(group)}")

    def _run_rule(self, rule: Definition, profiles: list[Profile]) -> None:
        profile = profiles[0]
        chosen = profile.params.keys() & rule.header.params
        self.build_views(rule.applies or "", profile)
        with blaming(rule.path, chosen):
            self._set(profile.values_for(rule))
            applies = self._find_applicable(rule, profiles)
        # What the user wrote or set must fail if it is broken, whether or not it applies today.
        if not applies and not chosen and rule.path.is_relative_to(self._rulebook.home):
            return
        self.build_views(rule.query, profile)
        with blaming(rule.path, chosen):
            self._set(profile.values_for(rule))
            # A missing subagent only hides events, so what is found in the other sessions stands. Other gaps mislead.
            sound = f"{_among(profiles)} AND applies AND list_has_all(['subagents'], lacks)"
            self._collect(rule, rule.name, f"internal.rule_verdicts WHERE {sound}")
            query = "SELECT min(severity) FROM internal.findings WHERE rule = ? AND NOT list_contains(?, severity)"
            [(odd,)] = self._snapshot.rows(query, rule.name, [*get_args(Severity), "unknown"])
            if odd is not None:
                raise QueryError(f"'{odd}' is not a severity.", "Use error, warning, info or unknown.")

    def _find_applicable(self, rule: Definition, profiles: list[Profile]) -> bool:
        """Note whether `rule` applies to each trace, and what the trace's source lacks. True if it applies to any."""
        applies = "true"
        if rule.applies:
            self._columns(rule.applies, "`applies`")
            applies = f"(trace_id IN (SELECT trace_id::VARCHAR FROM {rule.applies})) IS TRUE"
        needs = f"[{', '.join(map(literal, ['content', *rule.header.needs]))}]"
        judged = f"rule = {literal(rule.name)} AND {_among(profiles)}"
        self._snapshot.execute(f"""
            INSERT INTO internal.rule_verdicts
            SELECT trace_id, profile, rule, list_intersect(blind_spots, {needs}), {applies}
            FROM internal.judged JOIN internal.scope USING (trace_id) WHERE {judged}""")
        return bool(self._snapshot.rows(f"SELECT 1 FROM internal.rule_verdicts WHERE {judged} AND applies LIMIT 1"))

    def _collect(self, definition: Definition, rule: str, judged: str) -> None:
        """Keep the rows of `definition` for the traces that `judged`, a table and a condition, lists under `rule`."""
        present = self._columns(definition.query, "The query")
        defaults = {
            "type": literal(definition.name),
            "severity": literal(definition.header.severity),
            "seq": "NULL",
            "message": literal(" ".join(definition.header.description.split()) or f"violates {definition.name}"),
        }
        values = (
            f"coalesce(found.{c}::VARCHAR, {default})" if c in present else default for c, default in defaults.items()
        )
        self._snapshot.execute(
            f"INSERT INTO internal.findings SELECT found.trace_id, {literal(rule)}, {', '.join(values)} "
            f"FROM {definition.query} found WHERE found.trace_id::VARCHAR IN "
            f"(SELECT trace_id FROM {judged} AND rule = {literal(rule)})"
        )

    def _columns(self, query: str, what: str) -> set[str]:
        columns = {row[0].lower() for row in self._snapshot.rows(f"DESCRIBE FROM {query}")}
        if "trace_id" not in columns:
            raise QueryError(f"{what} returns no trace_id.", "Add that column to its SELECT.")
        return columns

    def _set(self, values: dict[str, Any]) -> None:
        self._variables.update(values)
        for name, value in values.items():
            self._snapshot.execute(f"SET VARIABLE {identifier(name)} = ?{'::VARCHAR[]' if value == [] else ''}", value)


def _alike(profiles: Iterable[Profile], definitions: Collection[Definition]) -> list[list[Profile]]:
    """The profiles in groups that give `definitions` the same parameters."""
    groups: dict[str, list[Profile]] = defaultdict(list)
    for profile in profiles:
        groups[repr([profile.values_for(definition) for definition in definitions])].append(profile)
    return list(groups.values())


def _among(profiles: list[Profile]) -> str:
    return f"profile IN ({', '.join(literal(profile.name) for profile in profiles)})"
