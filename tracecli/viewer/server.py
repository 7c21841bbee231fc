"""The viewer's loopback server. It answers only those who know its token and address it by a loopback name."""

import logging
import re
import secrets
import socket
import threading
from collections.abc import Callable, Mapping
from typing import Self

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import Receive, Scope, Send

from recorder.process.loopback import quiet_server
from tracecli.viewer.data.index import NoSuchTraceError
from tracecli.viewer.render.environment import POLICY
from tracecli.viewer.render.links import SiteLinks
from tracecli.viewer.routes import html
from tracestore import TraceError
from tracestore.errors import InputError, StoreError

log = logging.getLogger(__name__)

# Any port, since a tunnel may lead here from another.
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class ViewerServer:
    """The viewer's HTTP server, which runs in a thread for as long as its context.

    The token travels in each link. A cookie would also go to every other port of this machine.
    """

    def __init__(self, routes: Mapping[str, Callable[[SiteLinks], Response]], port: int) -> None:
        self._routes, self._token = routes, secrets.token_urlsafe(24)
        self._ticket: str | None = secrets.token_urlsafe(24)
        self._listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        self._listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            self._listener.bind(("127.0.0.1", port))
            self._listener.listen()
        except OSError as error:
            self._listener.close()
            raise InputError(
                f"Cannot listen on port {port}: {error.strerror}.", "Choose another with --port."
            ) from error
        self._origin = f"http://127.0.0.1:{self._listener.getsockname()[1]}"

    def __enter__(self) -> Self:
        self._server = quiet_server(
            self._serve,
            timeout_graceful_shutdown=1,
            h11_max_incomplete_event_size=1 << 20,  # a query is part of the address
        )
        self._thread = threading.Thread(target=self._server.run, args=([self._listener],), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.should_exit = True
        self._thread.join(3)

    def url(self, path: str, parameters: Mapping[str, str], *, once: bool = False) -> str:
        """The address of a page. One that works only `once` may go on a command line, which other users can read."""
        return self._origin + SiteLinks((self._ticket if once else self._token) or "", path, parameters).here()

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        parameters = {name: value for name, value in request.query_params.items() if value}
        token = parameters.pop("token", "").encode()
        links = SiteLinks(self._token, scope["path"], parameters)
        hosts = request.headers.getlist("host")
        if len(hosts) != 1 or not _LOOPBACK.fullmatch(hosts[0]):
            response = _problem(None, 403, "This viewer answers only at 127.0.0.1 and localhost.")
        elif set(request.headers.getlist("origin")) - {f"http://{hosts[0]}"}:
            response = _problem(None, 403, "This viewer does not answer other sites.")
        elif self._ticket and links.path in self._routes and secrets.compare_digest(token, self._ticket.encode()):
            self._ticket, response = None, RedirectResponse(links.here(), 303)
        elif not secrets.compare_digest(token, self._token.encode()):
            remedy = "Open the one that `trace view` printed, which is new at each start."
            response = _problem(None, 403, f"The address lacks this viewer's token.\n{remedy}")
        elif request.method not in ("GET", "HEAD"):
            response = _problem(links, 405, "The viewer only reads.")
            response.headers["Allow"] = "GET, HEAD"
        else:
            response = await run_in_threadpool(self._answer, links)
        response.headers.update(_HEADERS)
        await response(scope, receive, send)

    def _answer(self, links: SiteLinks) -> Response:
        if not (route := self._routes.get(links.path)):
            return _problem(links, 404, "There is no such page.")
        try:
            return route(links)
        except NoSuchTraceError as error:
            return _problem(links, 404, str(error))
        except (TraceError, OSError) as error:
            return _problem(links, 500 if isinstance(error, StoreError | OSError) else 400, str(error))
        except Exception as error:  # one odd trace must not look like a dead server
            log.warning("%s could not be shown: %r", links.path, error)
            return _problem(links, 500, f"This page could not be made: {error!r}.\nThat is a fault in tracestore.")


def _problem(links: SiteLinks | None, status: int, message: str) -> Response:
    return html("problem.html", links, status, message=message)
