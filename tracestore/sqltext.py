"""Building SQL from users' text without letting it become more than a query."""

import re

import duckdb

from tracestore.errors import QueryError


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def subquery(sql: str) -> str:
    """`sql` in brackets, once it is known to be one statement that cannot close them.

    A `COPY` inside a `WITH` parses as a `SELECT` and can overwrite a file; DuckDB refuses it in a subquery.
    """
    sql = sql.encode(errors="surrogateescape").decode()  # how an argument's bytes arrive in an ASCII locale
    try:
        statements = duckdb.extract_statements(sql)
    except duckdb.Error as error:
        raise QueryError(str(error)) from error
    if not statements:
        raise QueryError("There is no query.", "Write one SELECT.")
    # A PIVOT is a query that DuckDB expands into several statements.
    if len(statements) != 1 or statements[0].type.name not in ("SELECT", "MULTI"):
        found = ", ".join(statement.type.name for statement in statements)
        raise QueryError(f"Expected one SELECT, found {found}.", "Queries can only read.")
    source = bytearray(sql.encode())  # the tokeniser counts bytes
    for start, _ in duckdb.tokenize(sql):
        if source[start] == ord(";"):
            source[start] = ord(" ")
    return f"(\n{source.decode()}\n)"


def explain(error: Exception) -> str:
    """DuckDB's message, with line numbers counted from the start of a `subquery`."""
    return re.sub(r"^LINE (\d+):", lambda line: f"LINE {max(1, int(line[1]) - 1)}:", str(error), flags=re.MULTILINE)
