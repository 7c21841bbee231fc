"""The table `store.reparsed`: today's reading of the shell lines that an earlier version stored."""

from tracestore.model.schema import COMMANDS, FILE_EFFECTS, INVOCATIONS, TOUCHES
from tracestore.query.connection import Connection

_COLUMNS = {"files": FILE_EFFECTS, "commands": COMMANDS, "invocations": INVOCATIONS, "touches": TOUCHES}


def add(connection: Connection, rows: str, *parameters: object) -> None:
    """Parse the shell lines among `rows`, a query of stored events, that the table does not have yet."""
    from tracestore.shell.stored import INPUTS, parsed_again

    columns = ", ".join(f"{name} {kind}" for name, kind in _COLUMNS.items())
    connection.execute(f"CREATE TABLE IF NOT EXISTS store.reparsed (trace_id VARCHAR, seq INTEGER, {columns})")
    lines = connection.arrow(
        f"""
        SELECT trace_id, seq, invocations, touches, {", ".join(INPUTS)}
        FROM ({rows}) ANTI JOIN store.reparsed USING (trace_id) WHERE commands NOTNULL""",
        *parameters,
    )
    connection.register("given", parsed_again(lines))
    connection.execute(f"INSERT INTO store.reparsed SELECT trace_id, seq, {', '.join(_COLUMNS)} FROM given")


def replacing(rows: str) -> str:
    """`rows`, a query of stored events, with the table's columns in place of theirs."""
    columns = ", ".join(f"if(line.seq IS NULL, stored.{name}, line.{name}) AS {name}" for name in _COLUMNS)
    return f"""
        SELECT stored.* REPLACE ({columns})
        FROM ({rows}) AS stored LEFT JOIN store.reparsed AS line USING (trace_id, seq)"""
