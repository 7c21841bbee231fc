"""OpenCode's HTTP API, for one project folder."""

import mimetypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any, Self

import httpx

from recorder.drivers.approval import PermissionAnswer
from recorder.drivers.base import START_SECONDS
from recorder.drivers.ending import AgentLostError
from recorder.formats.opencode.parts import error_text
from recorder.formats.opencode.sessions import parse_frame
from recorder.normalize import jsontext
from tracestore.errors import AgentError, InputError
from tracestore.model.events import Json

_REQUEST_SECONDS = 20
_MEDIA = ("image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf")
_SILENCE_SECONDS = 45  # heartbeats come every 10 to 30 s


class ServerLostError(AgentLostError):
    """A connection to the server that failed."""

    reason = "the OpenCode server died"


class RequestFailedError(AgentError):
    """A request that the server answered with an error."""


class ReadOnlyClient:
    """A client that sends only GET.

    Without a `directory` it asks about the server's own folder, and hears the events of all.
    `logged_error` gives the latest error in the server's log, where that can be read.
    """

    def __init__(self, url: str, directory: Path | None, username: str, password: str | None) -> None:
        if not url.startswith(("http://", "https://")):
            raise InputError(f"'{url}' is not a URL.", "Write it as http://127.0.0.1:4096.")
        try:
            self._http = httpx.Client(
                base_url=url,
                auth=(username, password) if password else None,
                trust_env=False,  # a proxy from the environment cannot reach loopback
            )
        except httpx.InvalidURL as error:
            raise InputError(f"'{url}' is not a URL: {error}.", "Write it as http://127.0.0.1:4096.") from error
        self.logged_error: Callable[[], str | None] = lambda: None
        self.url = self._http.base_url.copy_with(userinfo=b"")
        self._scope = {"directory": str(directory)} if directory else {}

    def close(self) -> None:
        self._http.close()

    def within(self, directory: str | None) -> Self:
        """Return a client for another folder, over the same connections."""
        other = copy(self)
        other._scope = {"directory": directory} if directory else {}
        return other

    def is_opencode(self) -> bool:
        with suppress(RequestFailedError):
            return "healthy" in jsontext.as_object(self._request("GET", "/global/health"))
        return False

    def session(self, session_id: str) -> Json:
        return jsontext.as_object(self._request("GET", f"/session/{session_id}"))

    def updated_since(self, millisecond: int) -> list[str]:
        return [info["id"] for info in jsontext.as_list(self._request("GET", f"/session?start={millisecond}"))]

    def busy(self) -> list[str]:
        """Return the sessions that are in the middle of a turn."""
        statuses = jsontext.as_object(self._request("GET", "/session/status"))
        return [session_id for session_id, status in statuses.items() if status["type"] != "idle"]

    def messages(self, session_id: str) -> list[Json]:
        return jsontext.as_list(self._request("GET", f"/session/{session_id}/message"))

    def children(self, session_id: str) -> list[Json]:
        return jsontext.as_list(self._request("GET", f"/session/{session_id}/children"))

    def pending(self, kind: str) -> list[Json]:
        """Return the `permission` or `question` requests that wait for an answer. Early versions cannot list them."""
        with suppress(RequestFailedError):
            return jsontext.as_list(self._request("GET", f"/{kind}"))
        return []

    def events(self) -> Iterator[Json]:
        """Yield events until the stream ends or breaks. What happens between two streams is not sent again."""
        route = "/event" if self._scope else "/global/event"
        # RuntimeError: the client was closed meanwhile.
        with (
            suppress(httpx.HTTPError, RuntimeError, ValueError),
            self._http.stream("GET", route, params=self._scope, timeout=_SILENCE_SECONDS) as response,
        ):
            rest = b""
            for chunk in response.iter_bytes():
                *lines, rest = (rest + chunk).split(b"\n")  # `iter_lines` would also break at U+2028
                yield from filter(None, (parse_frame(line.decode(errors="replace")) for line in lines))

    def _request(
        self, method: str, route: str, body: Json | None = None, seconds: float | None = _REQUEST_SECONDS
    ) -> Any:
        url = httpx.URL(route).copy_merge_params(self._scope)
        try:
            response = self._http.request(method, url, json=body, timeout=httpx.Timeout(seconds, connect=10))
        except httpx.HTTPError as error:
            cause = f"The OpenCode server at {self.url} does not answer: {str(error).rstrip('.') or 'timed out'}."
            raise ServerLostError(cause, "Check that `opencode serve` runs.") from error
        if response.status_code == httpx.codes.UNAUTHORIZED:
            raise AgentError(f"The server at {self.url} wants a password.", "Put it in OPENCODE_SERVER_PASSWORD.")
        try:
            answer = jsontext.loads(response.text)
        except ValueError:
            answer = None
        if response.is_error:
            logged = self.logged_error() if response.is_server_error else None  # the answer only points to the log
            said = logged or (error_text(answer) if answer else response.text[:200])
            cause = f"OpenCode answered {method} {route} with {response.status_code}: {said}"
            raise RequestFailedError(cause, "Check that `opencode` works in your project.")
        return answer


class Client(ReadOnlyClient):
    """A client that also runs sessions."""

    def close(self) -> None:
        """Have the server forget the folder, which is about to be removed, and close the connections."""
        with suppress(AgentError):
            self._request("POST", "/instance/dispose", seconds=5)
        super().close()

    def agents(self) -> list[Json]:
        """Return the agents, the default one first. A folder's first request loads its configuration and plugins."""
        agents = self._request("GET", "/agent", seconds=START_SECONDS)
        if not isinstance(agents, list):
            raise AgentError(f"{self.url} is not an OpenCode server.", "Start one with `opencode serve`.")
        return agents

    def providers(self) -> list[Json]:
        """Return the providers. They hold API keys in clear, and must be neither stored nor shown."""
        return jsontext.as_list(self._request("GET", "/config/providers", seconds=START_SECONDS)["providers"])

    def default_model(self) -> str | None:
        """Return the configured model. The server's answer also holds API keys, which go no further than this."""
        return jsontext.as_text(jsontext.as_object(self._request("GET", "/config")).get("model"))

    def load_tools(self) -> None:
        """Wait for custom tools to be installed and MCP servers to start, or the first turn would."""
        for route in ("/experimental/tool/ids", "/mcp"):
            with suppress(RequestFailedError):
                self._request("GET", route, seconds=START_SECONDS)

    def create_session(self, title: str, permission: list[Json]) -> Json:
        """Create a session, and return its info. A title spares the model call that would invent one."""
        session: Json = self._request("POST", "/session", {"title": title, "permission": permission})
        return session

    def prompt(self, session_id: str, text: str, attachments: Sequence[Path], agent: str, model: str | None) -> None:
        """Send a prompt, and return when its turn has ended."""
        body: Json = {"agent": agent, "parts": [{"type": "text", "text": text}, *map(_file_part, attachments)]}
        if model:
            provider, _, name = model.partition("/")
            body["model"] = {"providerID": provider, "modelID": name}
        self._request("POST", f"/session/{session_id}/message", body, seconds=None)

    def abort(self, session_id: str) -> None:
        self._request("POST", f"/session/{session_id}/abort", seconds=5)

    def answer_permission(self, request: Json, answer: PermissionAnswer) -> None:
        if "permission" in request:
            body = {"reply": answer.reply} | ({"message": answer.message} if answer.message else {})
            self._request("POST", f"/permission/{request['id']}/reply", body)
        else:
            route = f"/session/{request['sessionID']}/permissions/{request['id']}"
            self._request("POST", route, {"response": answer.reply})

    def answer_question(self, request: Json, answers: list[str]) -> None:
        self._request("POST", f"/question/{request['id']}/reply", {"answers": [[answer] for answer in answers]})


def _file_part(file: Path) -> Json:
    """Return an attachment's part. OpenCode reads a text file to the model, and passes on a picture or a PDF."""
    guessed = mimetypes.guess_type(file.name)[0]
    mime = "application/x-directory" if file.is_dir() else guessed if guessed in _MEDIA else "text/plain"
    return {"type": "file", "mime": mime, "filename": file.name, "url": file.as_uri()}
