"""The `trace view` command."""

import os
import signal
import sys
import threading
import time
from contextlib import closing, suppress
from typing import Annotated

from typer import Argument, Option

from tracecli.commands import options
from tracecli.output import terminal
from tracestore import Store


def view(
    trace_id: Annotated[
        str | None, Argument(metavar="TRACE_ID", help="Open at this trace; the start of an id is enough.")
    ] = None,
    port: Annotated[
        int, Option("--port", metavar="N", min=0, max=65535, help="Listen on this port; 0 for any free one.")
    ] = 0,
    no_open: Annotated[bool, Option("--no-open", help="Only print the address.")] = False,
    sql_timeout: Annotated[
        int, Option("--sql-timeout", metavar="SECONDS", min=1, max=86400, help="Stop a query after this long.")
    ] = 10,
    profile: options.Profile = None,
    rules_dirs: options.RulesDirs = None,
    no_cache: options.NoCache = False,
    store: options.StorePath = None,
) -> None:
    """Browse traces and review findings in a local web page, until Ctrl-C. It writes only labels."""
    from tracecli.viewer.data.service import Viewer
    from tracecli.viewer.server import ViewerServer

    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) == signal.SIG_DFL:
            signal.signal(ending, signal.default_int_handler)
    viewer = Viewer(Store(store, cache=not no_cache), profile, rules_dirs or (), sql_timeout)
    # The viewer closes first, which frees the requests that wait for its jobs.
    with suppress(KeyboardInterrupt), ViewerServer(viewer, port) as server, closing(viewer):
        path, parameters = ("/", {}) if trace_id is None else ("/trace", {"id": viewer.resolve(trace_id)})
        viewer.state()  # a small store's first page then has its verdicts at once
        terminal.emit([server.url(path, parameters)])
        terminal.note(f"Showing {viewer.store.path}. Ctrl-C stops it.")
        if not no_open:
            _open_browser(server.url(path, parameters, once=True))
        while True:
            time.sleep(0.5)  # a signal that another thread has caught is seen only on waking


def _open_browser(url: str) -> None:
    """Open `url` if there is a display. With none, Python would start a browser inside the terminal."""
    import webbrowser

    if sys.platform == "darwin" or any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"))):
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
