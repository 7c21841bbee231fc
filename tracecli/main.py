"""The entry point. Commands import what they need when they run, so that none pays for another's libraries."""

import atexit
import gc
import io
import logging
import sys
from functools import partial
from typing import Annotated

import typer

from tracecli import (
    cases,
    exporting,
    importing,
    reading,
    recording,
    regressions,
    replaying,
    rules,
    terminal,
    viewing,
    writing,
)
from tracecli.helptext import Command
from tracestore import TraceError

_INTERRUPTED = 130  # what typer turns Ctrl-C into

app = typer.Typer(
    name="trace",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
_command = partial(app.command, cls=Command)
_command("init")(cases.init)
_command("validate")(cases.validate)
_command("record")(recording.record)
_command("replay")(replaying.replay)
_command("proxy", context_settings={"allow_interspersed_args": False})(replaying.proxy)
_command("import")(importing.import_logs)
_command("evaluate")(reading.evaluate)
_command("diff")(regressions.diff)
_command("label")(regressions.label)
_command("compare")(regressions.compare)
_command("list")(reading.list_traces)
_command("show")(reading.show)
_command("view")(viewing.view)
_command("sql", context_settings={"ignore_unknown_options": True})(reading.sql)  # a query may start with `--`
app.add_typer(rules.app, name="rules")
_command("export")(exporting.export)
_command("delete")(writing.delete)
_command("compact")(writing.compact)
_command("verify")(reading.verify)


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


def main() -> None:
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
    except SystemExit as stop:
        if stop.code != _INTERRUPTED or isinstance(stop, replaying.ProgramExit):
            raise
        terminal.complain("Interrupted.")
        sys.exit(2)
