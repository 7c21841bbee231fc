"""Helpers that build SQL from users' text without letting it become more than a query."""

import re
from functools import lru_cache

import duckdb

from tracestore.errors import QueryError

_MACRO = re.compile(r"(?:\s|--[^\n]*\n)*(CREATE MACRO (\w+).*)", re.DOTALL | re.IGNORECASE)


def literal(text: str) -> str:
    quoted = "'" + text.replace("'", "''") + "'"
    return "(" + quoted.replace("\0", "' || chr(0) || '") + ")" if "\0" in text else quoted  # NUL would end the query


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@lru_cache(maxsize=1024)  # two versions of the rules are mostly the same
def subquery(sql: str) -> str:
    """`sql` in brackets, once it is known to be one statement that cannot close them.

    A `COPY` inside a `WITH` parses as a `SELECT` and can overwrite a file; DuckDB refuses it in a subquery.
    """
    sql = sql.encode(errors="surrogateescape").decode()  # how an argument's bytes arrive in an ASCII locale
    statements = _statements(sql)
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
    return bracketed(source.decode())


def bracketed(sql: str) -> str:
    return f"(\n{sql}\n)"


def macros(sql: str) -> dict[str, str]:
    """Each `CREATE MACRO` statement by its name, once it is known that there is no other kind."""
    found = {}
    for statement in _statements(sql):
        if not (macro := _MACRO.match(statement.query)):
            raise QueryError(f"Expected CREATE MACRO, found {statement.type.name}.", "Remove that statement.")
        found[macro[2].lower()] = macro[1].rstrip().removesuffix(";")
    return found


def trusted_macros(sql: str) -> dict[str, str]:
    """The same as `macros`, unchecked, for SQL in which each statement starts and ends a line.

    It saves opening a database for the parser.
    """
    return {macro[2].lower(): macro[1] for macro in re.finditer(r"(?ms)^(CREATE MACRO (\w+).*?);$", sql)}


def explain(error: Exception) -> str:
    """DuckDB's message, with line numbers counted from the start of a `subquery`."""
    return re.sub(r"^LINE (\d+):", lambda line: f"LINE {max(1, int(line[1]) - 1)}:", str(error), flags=re.MULTILINE)


def _statements(sql: str) -> list[duckdb.Statement]:
    try:
        return duckdb.extract_statements(sql)
    except duckdb.Error as error:
        raise QueryError(str(error)) from error
