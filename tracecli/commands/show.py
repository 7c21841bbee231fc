"""The `trace show` command."""

from typing import Annotated

from typer import Argument, Option

from tracecli.commands import options
from tracecli.output import tables, terminal
from tracestore import Store


def show(
    trace_id: Annotated[str, Argument(metavar="TRACE_ID", help="The start of an id is enough.")],
    full: Annotated[
        bool, Option("--full", help="Also show arguments, output and model calls, and cut nothing.")
    ] = False,
    profile: options.Profile = None,
    no_cache: options.NoCache = False,
    store: options.StorePath = None,
    style: options.ReportFormat = "text",
) -> None:
    """Show one trace's timeline, with its violations in place."""
    from replay.traces.browsing import read_timeline
    from tracecli.output.timeline import lines

    timeline = read_timeline(Store(store, cache=not no_cache), trace_id, profile)
    terminal.emit([tables.to_json(timeline._asdict(), indent=2)] if style == "json" else lines(timeline, full=full))
