"""The `trace share` command."""

from tracecli.commands import options
from tracecli.output import tables, terminal
from tracecli.output.terminal import count, safe
from tracestore import Store
from tracestore.errors import InputError


@options.selecting
def share(
    ids: options.TraceIds = None,
    *,
    selectors: options.Selectors,
    store: options.StorePath = None,
    style: options.ReportFormat = "text",
) -> None:
    """Move your own sessions, with their labels, out of the store's private part, so that git takes them."""
    from replay.traces.sharing import share_selected
    from tracestore.backends.privacy import is_tracked
    from tracestore.query.selection import Selection

    selection, target = Selection(ids or (), **selectors), Store(store)
    if selection == Selection() or "" in selection.ids:
        raise InputError("Nothing says which traces to share.", "Give their ids, or for all of them --where true.")
    moved = share_selected(target, selection)
    done = f"Shared {count(len(moved), 'trace')} in {target.path}." if moved else "None of these traces is private."
    terminal.emit([tables.to_json({"traces": moved}, indent=2) if style == "json" else safe(done)])
    if moved and not is_tracked(target.path):
        terminal.note("git does not track this store. If its .gitignore has the line `*`, remove that line.")
