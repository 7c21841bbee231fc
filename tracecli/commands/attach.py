"""`trace record --attach`, which follows a person's own sessions."""

from pathlib import Path

from typer import Context

from tracecli.output import tables, terminal
from tracecli.output.summaries import note_privacy
from tracecli.output.terminal import count, safe
from tracestore import Store
from tracestore.errors import InputError

_OWN_OPTIONS = ("attach", "debug", "store", "style", "output")


def refuse_case_options(context: Context) -> None:
    """Raise `InputError` if the command line has options that are only for cases."""
    given = [
        parameter.opts[0] if parameter.param_type_name == "option" else "CASE"
        for parameter in context.command.params
        if (name := parameter.name or "") not in _OWN_OPTIONS
        and (source := context.get_parameter_source(name))
        and source.name == "COMMANDLINE"
    ]
    if given:
        raise InputError("--attach follows your own sessions, and runs no cases.", f"Leave out {', '.join(given)}.")


def follow(url: str, store: str | None, style: str | None, output: Path | None, *, debug: bool) -> None:
    """Store the sessions at `url` until Ctrl-C, and list them."""
    from recorder.drivers.registry import DRIVERS
    from recorder.run.attach import follow_sessions
    from tracecli.commands.destination import Destination
    from tracestore.backends.base import backend_at
    from tracestore.backends.privacy import for_own_sessions
    from tracestore.config.project import Project

    destination = Destination.of(style, output)
    if destination.style not in ("text", "json"):
        cause = f"--format {destination.style} holds verdicts, and --attach scores nothing."
        raise InputError(cause, "Use text or json.")
    backend = backend_at(Store(store).path)
    backend = backend if store else for_own_sessions(backend)
    traces = follow_sessions(DRIVERS["opencode"](), url, backend, Project.find(), terminal.note, debug=debug)
    terminal.note(f"Stored {count(len(traces), 'trace')} in {backend.path}.")
    note_privacy(backend, private=not store, own=True)
    if destination.style == "json":
        destination.write([tables.to_json({"traces": [trace._asdict() for trace in traces]}, indent=2)])
    else:
        destination.write(safe(f"{trace.outcome}  {trace.trace_id}  {trace.title or ''}") for trace in traces)
