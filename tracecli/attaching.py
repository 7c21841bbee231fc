"""`trace record --attach`, which follows a person's own sessions."""

from pathlib import Path

from typer import Context

from tracecli import tables, terminal
from tracecli.terminal import count, safe
from tracestore import Store
from tracestore.errors import InputError

_OWN_OPTIONS = ("attach", "debug", "store", "style", "output")


def refuse_case_options(context: Context) -> None:
    given = [
        parameter.opts[0] if parameter.param_type_name == "option" else "CASE"
        for parameter in context.command.params
        if (name := parameter.name or "") not in _OWN_OPTIONS
        and (source := context.get_parameter_source(name))
        and source.name == "COMMANDLINE"
    ]
    if given:
        raise InputError("--attach follows your own sessions, and runs no cases.", f"Leave out {', '.join(given)}.")


def attach(url: str, store: str | None, style: str | None, output: Path | None, *, debug: bool) -> None:
    from recorder.opencode.follower import Follower
    from tracecli.reports.output import Destination
    from tracestore.privacy import refuse_shared
    from tracestore.project import Project
    from tracestore.store import folder_of

    destination = Destination.of(style, output)
    if destination.style not in ("text", "json"):
        cause = f"--format {destination.style} holds verdicts, and --attach scores nothing."
        raise InputError(cause, "Use text or json.")
    folder = folder_of(Store(store))
    if not store:
        refuse_shared(folder.path)
    follower = Follower(url, folder, Project.find(), terminal.note, debug=debug)
    follower.run()
    traces = follower.stored.values()
    terminal.note(f"Stored {count(len(traces), 'trace')} in {folder.path}.")
    if destination.style == "json":
        destination.write([tables.to_json({"traces": [trace._asdict() for trace in traces]}, indent=2)])
    else:
        destination.write(safe(f"{trace.outcome}  {trace.trace_id}  {trace.title or ''}") for trace in traces)
