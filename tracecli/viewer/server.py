"""The viewer's loopback server. It answers only those who know its token and address it by a loopback name."""

import logging
import re
import secrets
import socket
import threading
from collections.abc import Mapping
from typing import Self
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import Receive, Scope, Send

from recorder.process.loopback import quiet_server
from tracecli.viewer.data.index import NoSuchTraceError
from tracecli.viewer.data.service import Viewer
from tracecli.viewer.pages.responses import html
from tracecli.viewer.render.environment import POLICY
from tracecli.viewer.render.links import SiteLinks
from tracecli.viewer.routes import FORMS, PAGES
from tracestore import TraceError
from tracestore.errors import InputError, StoreError

log = logging.getLogger(__name__)

# Any port, since a tunnel may lead here from another.
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?", re.IGNORECASE)
_LARGEST_FORM = 100_000  # bytes
_HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",  # with none at all, a browser would not name a form's origin either
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class ViewerServer:
    """The viewer's HTTP server, which runs in a thread for as long as its context.

    The token travels in each link. A cookie would also go to every other port of this machine.
    """

    def __init__(self, viewer: Viewer, port: int) -> None:
        self._viewer, self._token = viewer, secrets.token_urlsafe(24)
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
        request = Request(scope, receive)
        parameters = {name: value for name, value in request.query_params.items() if value}
        token = parameters.pop("token", "").encode()
        links = SiteLinks(self._token, scope["path"], parameters)
        hosts, origins = request.headers.getlist("host"), set(request.headers.getlist("origin"))
        methods = ("POST",) if links.path in FORMS else ("GET", "HEAD")
        if len(hosts) != 1 or not _LOOPBACK.fullmatch(hosts[0]):
            response = _problem(request, None, 403, "This viewer answers only at 127.0.0.1 and localhost.")
        elif origins - {f"http://{hosts[0]}"}:
            response = _problem(request, None, 403, "This viewer does not answer other sites.")
        elif self._ticket and links.path in PAGES and secrets.compare_digest(token, self._ticket.encode()):
            self._ticket, response = None, RedirectResponse(links.here(), 303)
        elif not secrets.compare_digest(token, self._token.encode()):
            remedy = "Open the one that `trace view` printed, which is new at each start."
            response = _problem(request, None, 403, f"The address lacks this viewer's token.\n{remedy}")
        elif request.method not in methods:
            response = _problem(request, links, 405, f"This address takes only {' and '.join(methods)}.")
            response.headers["Allow"] = ", ".join(methods)
        elif request.method != "POST":
            response = await run_in_threadpool(self._answer, request, links, {})
        elif not origins:
            response = _problem(request, links, 403, "Only the viewer's own page may write. Use `trace label`.")
        elif not (length := request.headers.get("content-length")) or int(length) > _LARGEST_FORM:
            response = _problem(request, links, 413, f"A form may have {_LARGEST_FORM:,} bytes. Shorten the note.")
        else:
            form = dict(parse_qsl((await request.body()).decode(errors="replace")))
            response = await run_in_threadpool(self._answer, request, links, form)
        response.headers.update(_HEADERS)
        await response(scope, receive, send)

    def _answer(self, request: Request, links: SiteLinks, form: Mapping[str, str]) -> Response:
        try:
            if links.path in FORMS:
                return FORMS[links.path](self._viewer, links, form)
            if links.path in PAGES:
                return PAGES[links.path](self._viewer, links)
            status, message = 404, "There is no such page."
        except NoSuchTraceError as error:
            status, message = 404, str(error)
        except (TraceError, OSError) as error:
            status, message = 500 if isinstance(error, StoreError | OSError) else 400, str(error)
        except Exception as error:  # one odd trace must not look like a dead server
            log.warning("%s could not be shown: %r", links.path, error)
            status, message = 500, f"This page could not be made: {error!r}.\nThat is a fault in tracestore."
        return _problem(request, links, status, message)


def _problem(request: Request, links: SiteLinks | None, status: int, message: str) -> Response:
    """A page that says what is wrong; for a form, a text that its page can show beside it."""
    if request.method == "POST":
        return PlainTextResponse(f"Nothing was saved. {message}".encode(errors="backslashreplace"), status)
    return html("problem.html", links, status, message=message)
