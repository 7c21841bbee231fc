"""The `trace list` command."""

from typing import Annotated

from typer import Option

from tracecli.commands import options
from tracecli.output import tables, terminal
from tracecli.output.summaries import brief_table
from tracecli.output.terminal import count
from tracestore import Store


@options.selecting
def list_traces(
    selectors: options.Selectors,
    limit: Annotated[
        int | None,
        Option("--limit", metavar="N", min=0, help="At most this many; 0 for all. Default: 50 in a table, else all."),
    ] = None,
    store: options.StorePath = None,
    style: options.TableFormat = "table",
) -> None:
    """List stored traces, newest first."""
    from replay.traces.browsing import read_listing
    from tracestore.query.selection import Selection

    most = 50 if limit is None and style == "table" else limit or None
    is_data = style in ("json", "csv")
    listing = read_listing(Store(store), Selection(**selectors), most, named=not is_data)
    if is_data:
        terminal.emit(tables.render(style, listing.columns, listing.rows))
    elif listing.rows:
        traces = (dict(zip(listing.columns, row, strict=True)) for row in listing.rows)
        terminal.emit(brief_table(style, [trace | {"name": listing.names[trace["trace_id"]]} for trace in traces]))
    if not listing.selected:
        terminal.note("No trace is selected.")
    elif listing.selected > len(listing.rows):
        terminal.note(f"These are the newest {len(listing.rows):,} of {listing.selected:,}; --limit 0 lists all.")
    if listing.undated:
        terminal.note(f"Left out {count(listing.undated, 'undated trace')}.")
