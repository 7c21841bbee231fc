"""The queries of rules, expectations and shared views, as they are run."""

import threading
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from typing import get_args

from evaluators.engine.scheduler import Scheduler
from evaluators.rulebook.definitions import BEHAVIOR, Definition, Rulebook, blaming
from evaluators.rulebook.header import Severity
from evaluators.rulebook.profiles import Profile
from tracestore.errors import QueryError
from tracestore.query.connection import Connection
from tracestore.query.sqltext import identifier, literal
from tracestore.userfiles.spelling import meant

_COLUMNS = ("seq", "message", "type", "severity")
_OTHER_NAMES = {"msg": "message", "level": "severity", "sev": "severity", "violation_type": "type"}


class QueryRunner:
    """A runner of rules and expectations, which builds each shared view once, when it is first needed.

    It serves the profiles that give the views the same parameters as `profile` does. Any of the scheduler's tasks may
    use it.
    """

    def __init__(self, scheduler: Scheduler, rulebook: Rulebook, profile: Profile, standing: Collection[str]) -> None:
        """Take the views in `standing` as built already."""
        self._scheduler, self._rulebook, self._profile, self._standing = scheduler, rulebook, profile, standing
        self._shared = {k: v for view in rulebook.views.values() for k, v in profile.values_for(view).items()}
        self._lock = threading.Lock()
        self.views: dict[str, Future[None]] = {}

    def start_views(self, sql: str, *, empty: bool = False) -> list[Future[None]]:
        """Start to build the views that `sql` uses. `empty` gives them their columns only."""
        views = [view for view in self._rulebook.views_used_by(sql) if view.name not in self._standing]
        with self._lock:
            for place, view in enumerate(views):
                if view.name not in self.views:
                    # Only earlier ones, so that two views that mention each other cannot wait for each other.
                    used = [self.views[each.name] for each in views[:place] if each.name.lower() in view.names]
                    self.views[view.name] = self._scheduler.start(partial(self._build, view, used, empty))
            return [self.views[view.name] for view in views]

    def build_views(self, sql: str, *, empty: bool = False) -> None:
        for view in self.start_views(sql, empty=empty):
            view.result()

    def rule(self, rule: Definition, profiles: Sequence[Profile]) -> None:
        """Run one rule on the traces of `profiles`, which give it the same parameters."""
        self.build_views(rule.applies or "")
        with self._connection(rule, profiles[0]) as connection:
            applies = self._find_applicable(connection, rule, profiles)
        # What the user wrote or set must fail if it is broken, whether or not it applies today.
        if not applies and self._rulebook.is_sound(rule) and not profiles[0].params.keys() & rule.header.params:
            return
        self.build_views(rule.query)
        with self._connection(rule, profiles[0]) as connection:
            # A missing subagent only hides events, so what is found in the other sessions stands. Other gaps mislead.
            sound = f"{among(profiles)} AND applies AND list_has_all(['subagents'], lacks)"
            self._collect(connection, rule, rule.name, f"internal.rule_verdicts WHERE {sound}")
            if not self._rulebook.is_sound(rule):
                query = "SELECT min(severity) FROM internal.findings WHERE rule = ? AND NOT list_contains(?, severity)"
                [(odd,)] = connection.rows(query, rule.name, [*get_args(Severity), "unknown"])
                if odd is not None:
                    raise QueryError(f"'{odd}' is not a severity.", "Use error, warning, info or unknown.")

    def expectation(self, expectation: Definition, profiles: Sequence[Profile]) -> None:
        with self._scheduler.connection({}) as connection:
            if not connection.rows(f"FROM {expectation.applies} LIMIT 1"):
                return
        self.build_views(expectation.query)
        with self._connection(expectation, self._profile) as connection:
            self._collect(connection, expectation, BEHAVIOR, f"internal.judged WHERE {among(profiles)}")

    def _build(self, view: Definition, used: list[Future[None]], empty: bool) -> None:
        for each in used:
            each.result()
        with self._connection(view, self._profile) as connection:
            connection.execute(
                f"CREATE OR REPLACE TABLE {identifier(view.name)} AS FROM {view.query}{' LIMIT 0' * empty}"
            )

    @contextmanager
    def _connection(self, definition: Definition, profile: Profile) -> Iterator[Connection]:
        """A connection with the query's variables: its own parameters, the views' that it names, and its phrases."""
        text = definition.sql.lower()
        variables = {name: value for name, value in self._shared.items() if name.lower() in text}
        variables |= profile.values_for(definition) | self._rulebook.phrase_variables(definition)
        with (
            blaming(definition.path, profile.params.keys() & definition.header.params),
            self._scheduler.connection(variables) as connection,
        ):
            yield connection

    def _find_applicable(self, connection: Connection, rule: Definition, profiles: Sequence[Profile]) -> bool:
        """Note whether `rule` applies to each trace, and what the trace's source lacks. True if it applies to any."""
        applies = "true"
        if rule.applies:
            self._check_columns(connection, rule, rule.applies, "`applies`")
            applies = f"(trace_id IN (SELECT trace_id::VARCHAR FROM {rule.applies})) IS TRUE"
        needs = f"[{', '.join(map(literal, ['content', *rule.header.needs]))}]"
        judged = f"rule = {literal(rule.name)} AND {among(profiles)}"
        connection.execute(f"""
            INSERT INTO internal.rule_verdicts
            SELECT trace_id, profile, rule, list_intersect(blind_spots, {needs}), {applies}
            FROM internal.judged JOIN store.scope USING (trace_id) WHERE {judged}""")
        return bool(connection.rows(f"SELECT 1 FROM internal.rule_verdicts WHERE {judged} AND applies LIMIT 1"))

    def _collect(self, connection: Connection, definition: Definition, rule: str, judged: str) -> None:
        """Keep the rows of `definition` for the traces that `judged`, a table and a condition, lists under `rule`."""
        self._check_columns(connection, definition, definition.query, "The query")
        defaults = {
            "type": literal(definition.name),
            "severity": literal(definition.header.severity),
            "seq": "NULL",
            "message": literal(" ".join(definition.header.description.split()) or f"violates {definition.name}"),
        }
        values = ", ".join(f"coalesce(found.{column}::VARCHAR, {default})" for column, default in defaults.items())
        left_out = f"SELECT {', '.join(f'NULL AS {column}' for column in defaults)} WHERE false"
        connection.execute(
            f"INSERT INTO internal.findings SELECT found.trace_id, {literal(rule)}, {values}, false "
            f"FROM (FROM {definition.query} UNION ALL BY NAME {left_out}) found WHERE found.trace_id::VARCHAR IN "
            f"(SELECT trace_id FROM {judged} AND rule = {literal(rule)})"
        )

    def _check_columns(self, connection: Connection, definition: Definition, query: str, what: str) -> None:
        if self._rulebook.is_sound(definition):
            return
        names = [name.lower() for name, *_ in connection.rows(f"DESCRIBE FROM {query}")]
        if "trace_id" not in names:
            raise QueryError(f"{what} returns no trace_id.", "Add that column to its SELECT.")
        for name in names if query == definition.query else ():
            column = _OTHER_NAMES.get(name) or meant(name, _COLUMNS)
            if column and column not in names:
                remedy = f"Did you mean '{column}'? If not, leave it out."
                raise QueryError(f"{what} returns the column '{name}', which has no effect.", remedy)


def among(profiles: Sequence[Profile]) -> str:
    return f"profile IN ({', '.join(literal(profile.name) for profile in profiles)})"
