"""OpenCode as a `Driver`."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from recorder.drivers.base import AgentInfo, Driver, Progress, StartContext
from recorder.drivers.job import Job
from recorder.drivers.opencode import server
from recorder.drivers.opencode.agents import resolve_agent
from recorder.drivers.opencode.attach import OpenCodeFollower
from recorder.drivers.opencode.client import Client, ReadOnlyClient
from recorder.drivers.opencode.event_log import EventLog
from recorder.drivers.opencode.faults import check_model
from recorder.drivers.opencode.model_routing import ModelRoute, routes_to
from recorder.drivers.opencode.session import OpenCodeSession
from recorder.normalize.jsontext import as_object
from recorder.process.signals import Stop
from recorder.proxy.masks import Places
from tracestore.model.events import Json


class OpenCodeDriver(Driver):
    """The driver that gives each attempt a new `opencode serve`, or a new session on the user's own server."""

    name = "opencode"
    title = server.INSTALLATION.title
    model_names = "Write PROVIDER/NAME, as `opencode models` does."
    supports = frozenset({"permissions", "attachments", "subagents", "variants", "servers"})
    own_files = frozenset(
        f".opencode/{name}" for name in (".gitignore", "package.json", "package-lock.json", "bun.lock", "bun.lockb")
    )
    secrets = {"OWN_PASSWORD": server.PASSWORD}  # the agent's shell inherits it, and may print it

    def check_installed(self) -> None:
        server.INSTALLATION.check()

    def own_model(self, model: str) -> str | None:
        return model if "/" in model else None

    @contextmanager
    def start(self, job: Job, context: StartContext) -> Iterator[OpenCodeSession]:
        routes = routes_to(job, context)
        with (
            closing(Client(context.url, context.directory, *_credentials()))
            if context.url
            else server.start(job, context, routes)
        ) as client:
            info, permissions = context.stop.wait_for(lambda: _prepare(job, context, client, routes))
            with closing(OpenCodeSession(client, job, info, permissions, routes, context.stop)) as session:
                yield session

    def new_log(self) -> EventLog:
        return EventLog()

    def folders(self) -> Places:
        return {
            "config": os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "opencode"),
            "temporary": os.path.join(tempfile.gettempdir(), "opencode"),
        }

    @contextmanager
    def attach(self, url: str, stop: Stop, note: Progress) -> Iterator[OpenCodeFollower]:
        with closing(OpenCodeFollower(ReadOnlyClient(url, None, *_credentials()), stop, note)) as follower:
            stop.wait_for(follower.connect)
            yield follower


def _credentials() -> tuple[str, str | None]:
    """Return the name and password for the user's own server."""
    return os.environ.get("OPENCODE_SERVER_USERNAME") or "opencode", os.environ.get("OPENCODE_SERVER_PASSWORD")


def _prepare(
    job: Job, context: StartContext, client: Client, routes: Sequence[ModelRoute]
) -> tuple[AgentInfo, list[Json]]:
    """Check the job against what the server offers, and return who runs it, and the session's permission rules."""
    agents = client.agents()
    agent = resolve_agent(job.agent, agents, context.project)
    subagent = resolve_agent(job.subagent, agents, context.project) if job.subagent else None
    served = client.providers()
    context.learn_keys(
        key for each in served for key in (each.get("key"), as_object(each.get("options")).get("apiKey"))
    )
    if model := job.model or agent.model or client.default_model():
        check_model(model, [f"{each['id']}/{name}" for each in served for name in each["models"]])
    for route in routes:
        route.check(served, model)
    client.load_tools()
    info = AgentInfo(agent.name, subagent.name if subagent else None, (subagent or agent).file, model)
    return info, agent.session_permissions
