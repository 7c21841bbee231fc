"""The `trace` command and its subcommands.

Each imports what it needs when it runs, so that none pays for another's libraries.
"""

import atexit
import gc
import io
import logging
import sys
from functools import partial
from typing import Annotated

import typer

from tracecli.commands import rules
from tracecli.commands.base import StrictCommand
from tracecli.commands.compact import compact
from tracecli.commands.compare import compare
from tracecli.commands.delete import delete
from tracecli.commands.diff import diff
from tracecli.commands.evaluate import evaluate
from tracecli.commands.export import export
from tracecli.commands.import_logs import import_logs
from tracecli.commands.init import init
from tracecli.commands.judge import judge
from tracecli.commands.label import label
from tracecli.commands.list_traces import list_traces
from tracecli.commands.proxy import proxy
from tracecli.commands.record import record
from tracecli.commands.redact import redact
from tracecli.commands.replay import replay
from tracecli.commands.share import share
from tracecli.commands.show import show
from tracecli.commands.sql import sql
from tracecli.commands.stats import stats
from tracecli.commands.validate import validate
from tracecli.commands.verify import verify
from tracecli.commands.view import view
from tracecli.output import terminal
from tracestore import TraceError

app = typer.Typer(
    name="trace",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
_command = partial(app.command, cls=StrictCommand)
_command("init")(init)
_command("validate")(validate)
_command("record")(record)
_command("replay")(replay)
_command("proxy", context_settings={"allow_interspersed_args": False})(proxy)
_command("import")(import_logs)
_command("evaluate")(evaluate)
_command("judge")(judge)
_command("diff")(diff)
_command("label")(label)
_command("compare")(compare)
_command("stats")(stats)
_command("list")(list_traces)
_command("show")(show)
_command("view")(view)
_command("sql", context_settings={"ignore_unknown_options": True})(sql)  # a query may start with `--`
app.add_typer(rules.app, name="rules")
_command("export")(export)
_command("share")(share)
_command("redact")(redact)
_command("delete")(delete)
_command("compact")(compact)
_command("verify")(verify)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        terminal.emit([f"trace {version('tracestore')}"])
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version and exit.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Record coding agents' sessions as Parquet traces, and score them again without a model.

    Exit status: 0 all is well; 1 a trace failed, a verdict flipped or a checked file is bad; 2 the job, or part of it,
    could not be done.
    """


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        terminal.warn(record.getMessage())


_WARNINGS = _Warnings(logging.WARNING)


def run() -> None:
    # Looking for cycles among the libraries' objects, at the start and at the end, is a fifth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Only a terminal goes by the locale: a report is the same bytes wherever it is made.
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
    logging.getLogger().addHandler(_WARNINGS)
    try:
        app()
    except (TraceError, OSError, UnicodeError) as error:
        terminal.complain(str(error))
        sys.exit(2)
