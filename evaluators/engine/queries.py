"""The queries of rules, expectations and summaries, as they are run."""

from typing import get_args

from evaluators.engine.shared_views import SharedViews
from evaluators.rulebook.definitions import BEHAVIOR, Definition, Rulebook, names_in
from evaluators.rulebook.header import Severity
from evaluators.rulebook.profiles import Profile
from tracestore.errors import QueryError
from tracestore.query.connection import Connection
from tracestore.query.sqltext import literal
from tracestore.userfiles.spelling import meant

TABLES = """
    CREATE OR REPLACE TABLE internal.judged (
        job INTEGER, trace_id VARCHAR, rule VARCHAR, lacks VARCHAR[], applies BOOLEAN);
    CREATE OR REPLACE TABLE internal.found (
        job INTEGER, trace_id VARCHAR, rule VARCHAR, verdict VARCHAR, type VARCHAR, severity VARCHAR, seq BIGINT,
        message VARCHAR)"""
_STARTED = "store.scope WHERE unsupported IS NULL"  # in the others no agent ran, so there is nothing to judge
_COLUMNS = ("seq", "message", "type", "severity")
_OTHER_NAMES = {"msg": "message", "level": "severity", "sev": "severity", "violation_type": "type"}


class QueryRunner:
    """A runner of one job's queries on the traces that the snapshot shows. Its rows in `TABLES` have its `number`."""

    def __init__(self, views: SharedViews, rulebook: Rulebook, profile: Profile, number: int) -> None:
        self._views, self._rulebook, self._profile, self._number = views, rulebook, profile, number

    def rule(self, rule: Definition) -> None:
        self._views.prepare(rule, names_in(rule.applies or ""))
        with self._views.connection(rule, self._profile) as connection:
            applies = self._find_applicable(connection, rule)
        # What the user wrote or set must fail if it is broken, whether or not it applies today.
        if not applies and self._rulebook.is_sound(rule) and not self._profile.params.keys() & rule.header.params:
            return
        self._views.prepare(rule, rule.names)
        with self._views.connection(rule, self._profile) as connection:
            # A missing subagent only hides events, so what is found in the other sessions stands. Other gaps mislead.
            sound = f"internal.judged WHERE job = {self._number} AND applies AND list_has_all(['subagents'], lacks)"
            self._collect(connection, rule, rule.name, sound)
            if not self._rulebook.is_sound(rule):
                query = "SELECT min(severity) FROM internal.found WHERE job = ? AND NOT list_contains(?, severity)"
                [(odd,)] = connection.rows(query, self._number, [*get_args(Severity), "unknown"])
                if odd is not None:
                    raise QueryError(f"'{odd}' is not a severity.", "Use error, warning, info or unknown.")

    def expectations(self, connection: Connection) -> list[Definition]:
        """Note that `BEHAVIOR` judges the traces, and return the expectations that some case of theirs has."""
        connection.execute(
            f"INSERT INTO internal.judged SELECT {self._number}, trace_id, '{BEHAVIOR}', [], true FROM {_STARTED}"
        )
        return [each for each in self._rulebook.expectations if connection.rows(f"FROM {each.applies} LIMIT 1")]

    def expectation(self, expectation: Definition) -> None:
        self._views.prepare(expectation, expectation.names)
        with self._views.connection(expectation, self._profile) as connection:
            self._collect(connection, expectation, BEHAVIOR, _STARTED)

    def summary(self, summary: Definition) -> None:
        self._views.prepare(summary, summary.names)
        with self._views.connection(summary, self._profile) as connection:
            connection.execute(f"CREATE OR REPLACE TABLE internal.summary_{self._number} AS FROM {summary.query}")

    def _find_applicable(self, connection: Connection, rule: Definition) -> bool:
        """Note whether `rule` applies to each trace, and what the trace's source lacks. True if it applies to any."""
        applies = "true"
        if rule.applies:
            self._check_columns(connection, rule, rule.applies, "`applies`")
            applies = f"(trace_id IN (SELECT trace_id::VARCHAR FROM {rule.applies})) IS TRUE"
        needs = f"[{', '.join(map(literal, ['content', *rule.header.needs]))}]"
        connection.execute(f"""
            INSERT INTO internal.judged
            SELECT {self._number}, trace_id, {literal(rule.name)}, list_intersect(blind_spots, {needs}), {applies}
            FROM {_STARTED}""")
        return bool(connection.rows(f"SELECT 1 FROM internal.judged WHERE job = {self._number} AND applies LIMIT 1"))

    def _collect(self, connection: Connection, definition: Definition, rule: str, judged: str) -> None:
        """Keep under `rule` the rows of `definition` for the traces that `judged`, a table and a condition, lists."""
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
            f"INSERT INTO internal.found SELECT {self._number}, found.trace_id, {literal(rule)}, NULL, {values} "
            f"FROM (FROM {definition.query} UNION ALL BY NAME {left_out}) found WHERE found.trace_id::VARCHAR IN "
            f"(SELECT trace_id FROM {judged})"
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
