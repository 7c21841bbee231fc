"""The `trace sql` command."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from tracecli.commands import options
from tracecli.output import tables, terminal
from tracestore import Store
from tracestore.errors import InputError
from tracestore.userfiles.textfile import decode, read_text


def sql(
    query: Annotated[
        str | None, Argument(metavar="QUERY", help="One SELECT, or a .sql file. Default, or `-`: standard input.")
    ] = None,
    file: Annotated[Path | None, Option("--file", "-f", metavar="PATH", help="Read the query from this file.")] = None,
    profile: Annotated[
        str | None,
        Option(
            "--profile",
            metavar="NAME",
            help="Use this profile. Default: each agent's for verdicts, and `openagent` for the shared views.",
        ),
    ] = None,
    rules_dirs: options.RulesDirs = None,
    no_cache: options.NoCache = False,
    store: options.StorePath = None,
    style: Annotated[
        Literal["table", "json", "csv", "markdown", "parquet"] | None, Option("--format", help=options.ROWS_FORMAT)
    ] = None,
    output: options.Output = None,
) -> None:
    """Run a read-only query over traces, events, tool_calls, messages, verdicts, violations and the shared views."""
    from replay.traces.sql import export_parquet, query_rows
    from tracecli.commands.destination import Destination
    from tracestore.query.snapshot import restarting

    asked = (Store(store, cache=not no_cache), _query_text(query, file), profile, rules_dirs or ())
    if style == "parquet" or (not style and output and output.suffix.lower() == ".parquet"):
        if not output:
            raise InputError("Parquet goes to a file.", "Name one with --output.")
        terminal.note(f"Wrote {terminal.count(export_parquet(output, *asked), 'row')} to {output}.")
        return
    destination = Destination.for_rows(style, output)
    with ExitStack() as stack:
        # Only until the first rows are there, since what is printed cannot be taken back.
        columns, rows = restarting(lambda: stack.enter_context(query_rows(*asked)))()
        destination.write(tables.render(destination.style, columns, rows))


def _query_text(query: str | None, file: Path | None) -> str:
    if file and query:
        raise InputError("There is both a query and --file.", "Give one of them.")
    if query and query.endswith(".sql") and (len(query.split()) == 1 or os.path.isfile(query)):
        file = Path(query)
    if file:
        return read_text(file)
    if query is None and sys.stdin.isatty():
        raise InputError("There is no query.", 'Try: trace sql "select tool, count(*) from tool_calls group by 1"')
    return decode(sys.stdin.buffer.read(), "standard input") if query is None or query == "-" else query
