"""Runs rules and expectations over a snapshot, each as one query for all the traces of a profile."""

from collections.abc import Sequence
from typing import Any, get_args

from evaluators.definitions import BEHAVIOR, BUILT_IN, Definition, Rulebook, Severity, blaming
from evaluators.profiles import FALLBACK, Profile
from tracestore.errors import InputError, QueryError, suggest
from tracestore.snapshot import Snapshot
from tracestore.sqltext import identifier, literal

_TABLES = """
    CREATE TABLE internal.judged (trace_id VARCHAR, rule VARCHAR);
    CREATE TABLE internal.rule_verdicts (trace_id VARCHAR, rule VARCHAR, lacks VARCHAR[], applies BOOL);
    CREATE TABLE internal.findings (
        trace_id VARCHAR, rule VARCHAR, type VARCHAR, severity VARCHAR, seq BIGINT, message VARCHAR)"""


class Engine:
    """The snapshot must have the view `cases` wherever a query uses it."""

    def __init__(self, snapshot: Snapshot, rulebook: Rulebook, profiles: dict[str, Profile]) -> None:
        self._snapshot = snapshot
        self._rulebook = rulebook
        self._profiles = profiles
        self._built: set[str] = set()
        self._set(rulebook.phrasebook.variables())
        snapshot.execute((BUILT_IN / "macros.sql").read_text(encoding="utf-8"))

    def judge(self, only: Sequence[str] = (), profile: str | None = None, *, figures: bool = False) -> None:
        """Make the tables of `verdicts.sql`, and if asked `figures` and `grouped_figures` over all the profiles.

        `only` replaces each profile's rules, and `profile` each agent's.
        """
        for name in set(only) - {BEHAVIOR}:
            self._rulebook.require(name)
        self._snapshot.execute(_TABLES)
        self._assign_profiles(profile)
        used = self._snapshot.rows("SELECT DISTINCT profile FROM internal.profiles ORDER BY 1")
        for number, (name,) in enumerate(used):
            self._snapshot.focus("trace_id IN (SELECT trace_id FROM internal.profiles WHERE profile = ?)", name)
            self._run(self._profiles[name], self._assign_rules(self._profiles[name], only))
            if figures:
                self.build_views("figures", self._profiles[name])
                verb = "INSERT INTO internal.figures" if number else "CREATE TABLE internal.figures AS"
                self._snapshot.execute(f"{verb} FROM figures")
        self._snapshot.focus()
        if figures and used:
            self._snapshot.execute("CREATE OR REPLACE TABLE figures AS FROM internal.figures")
            self._built.discard("grouped_figures")
            self.build_views("grouped_figures", self._profiles[FALLBACK])
        self._snapshot.execute((BUILT_IN / "verdicts.sql").read_text(encoding="utf-8"))

    def rehearse(self) -> None:
        """Run every rule under every profile. On an empty snapshot, this finds the broken ones at no cost."""
        self._snapshot.execute(_TABLES)
        for profile in self._profiles.values():
            self._run(profile, list(self._rulebook.rules))
            self.build_views("grouped_figures", profile)

    def profile(self, name: str) -> Profile:
        if name not in self._profiles:
            raise InputError(f"There is no profile '{name}'.", suggest(name, self._profiles))
        return self._profiles[name]

    def build_views(self, sql: str, profile: Profile, *, empty: bool = False) -> None:
        """Materialise the views that `sql` uses and that are not there yet. `empty` gives them their columns only."""
        for view in self._rulebook.views_used_by(sql):
            if view.name not in self._built:
                with blaming(view.path, profile.params.keys() & view.header.params):
                    self._set(profile.values_for(view))
                    query = f"FROM {view.query}{' LIMIT 0' * empty}"
                    self._snapshot.execute(f"CREATE OR REPLACE TABLE {identifier(view.name)} AS {query}")
                self._built.add(view.name)

    def _assign_profiles(self, forced: str | None) -> None:
        choices = "".join(
            f"WHEN agent_key(trace_agent) = agent_key({literal(agent)}) THEN {literal(profile.name)} "
            for profile in self._profiles.values()
            for agent in profile.agents
        )
        choice = (
            f"CASE {choices} WHEN true THEN '{FALLBACK}' END" if forced is None else literal(self.profile(forced).name)
        )
        self._snapshot.execute(
            f"CREATE TABLE internal.profiles AS SELECT trace_id, {choice} AS profile FROM internal.selected"
        )

    def _assign_rules(self, profile: Profile, only: Sequence[str]) -> list[str]:
        """Note which rules judge each trace in scope, and return them all."""
        self._snapshot.execute(
            """
            INSERT INTO internal.judged
            SELECT DISTINCT trace_id, rule FROM (
                SELECT trace_id, unnest($1::VARCHAR[]) AS rule FROM internal.scope
                UNION ALL
                SELECT trace_id, unnest([e.rule FOR e IN expected_violations] || [$3]) FROM cases WHERE NOT $2
            ) LEFT JOIN cases USING (trace_id)
            WHERE if(cases.case_path IS NULL, rule <> $3, NOT list_contains(rules_off, rule))""",
            list(only or profile.rules),
            bool(only),
            BEHAVIOR,
        )
        query = "SELECT DISTINCT rule FROM internal.judged SEMI JOIN internal.scope USING (trace_id) ORDER BY 1"
        return [name for (name,) in self._snapshot.rows(query)]

    def _run(self, profile: Profile, names: list[str]) -> None:
        self._built.clear()
        shared = {
            name: value for view in self._rulebook.views.values() for name, value in profile.values_for(view).items()
        }
        self._set(shared)
        for rule in (self._rulebook.rules[name] for name in names if name != BEHAVIOR):
            own = profile.values_for(rule)
            self._run_rule(rule, profile, own)
            for name in own:  # or a later rule that forgot to declare it would work by luck
                self._snapshot.execute(f"RESET VARIABLE {identifier(name)}")
            self._set({name: shared[name] for name in own.keys() & shared.keys()})
        for expectation in self._rulebook.expectations if BEHAVIOR in names else ():
            self.build_views(expectation.query, profile)
            with blaming(expectation.path):
                self._collect(expectation, BEHAVIOR, "FROM internal.judged")

    def _run_rule(self, rule: Definition, profile: Profile, params: dict[str, Any]) -> None:
        self.build_views(rule.applies or "", profile)
        with blaming(rule.path, profile.params.keys() & params):
            self._set(params)
            applies = self._find_applicable(rule)
        # Only a built-in rule is skipped: a user's broken query must fail whether or not it applies today.
        if not applies and rule.path.is_relative_to(BUILT_IN):
            return
        self.build_views(rule.query, profile)
        with blaming(rule.path, profile.params.keys() & params):
            self._set(params)
            # A missing subagent only hides events, so what is found in the other sessions stands. Other gaps mislead.
            sound = "FROM (FROM internal.rule_verdicts WHERE applies AND list_has_all(['subagents'], lacks))"
            self._collect(rule, rule.name, sound)
            query = "SELECT min(severity) FROM internal.findings WHERE rule = ? AND NOT list_contains(?, severity)"
            [(odd,)] = self._snapshot.rows(query, rule.name, [*get_args(Severity), "unknown"])
            if odd is not None:
                raise QueryError(f"'{odd}' is not a severity.", "Use error, warning, info or unknown.")

    def _find_applicable(self, rule: Definition) -> bool:
        """Note whether `rule` applies to each trace in scope, and what its source lacks. True if it applies to any."""
        applies = "true"
        if rule.applies:
            self._columns(rule.applies, "`applies`")
            applies = f"(trace_id IN (SELECT trace_id::VARCHAR FROM {rule.applies})) IS TRUE"
        needs = f"[{', '.join(map(literal, rule.header.needs))}]::VARCHAR[]"
        judged = f"JOIN internal.scope USING (trace_id) WHERE rule = {literal(rule.name)}"
        self._snapshot.execute(f"""
            INSERT INTO internal.rule_verdicts
            SELECT trace_id, rule, list_intersect(blind_spots, {needs}), {applies} FROM internal.judged {judged}""")
        return bool(self._snapshot.rows(f"SELECT 1 FROM internal.rule_verdicts {judged} AND applies LIMIT 1"))

    def _collect(self, definition: Definition, rule: str, judged: str) -> None:
        """Keep the rows of `definition` for those traces in scope that the query `judged` lists under `rule`."""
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
            f"(SELECT trace_id {judged} SEMI JOIN internal.scope USING (trace_id) WHERE rule = {literal(rule)})"
        )

    def _columns(self, query: str, what: str) -> set[str]:
        columns = {row[0].lower() for row in self._snapshot.rows(f"DESCRIBE FROM {query}")}
        if "trace_id" not in columns:
            raise QueryError(f"{what} returns no trace_id.", "Add that column to its SELECT.")
        return columns

    def _set(self, values: dict[str, Any]) -> None:
        for name, value in values.items():
            self._snapshot.execute(f"SET VARIABLE {identifier(name)} = ?{'::VARCHAR[]' if value == [] else ''}", value)
