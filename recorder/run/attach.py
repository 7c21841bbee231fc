"""A run of `trace record --attach`, which stores a person's own sessions as they go."""

import os
from contextlib import ExitStack, closing

from recorder.drivers.base import Driver, Progress
from recorder.drivers.follower import SessionWriter, StoredSession
from recorder.ingest.redaction import Redactor
from recorder.process.signals import Stop, StoppedError
from recorder.run.recovery import prepare_to_record
from tracestore.backends.base import Backend
from tracestore.config.project import Project


def follow_sessions(
    driver: Driver, url: str, backend: Backend, project: Project, note: Progress, *, debug: bool
) -> list[StoredSession]:
    """Store the sessions at `url` until a signal comes or the program has gone, and return them.

    The store is not created unless the program answers.
    """
    stop, redactor = Stop(), Redactor(project.settings.redact, os.environ)
    with stop.on_signals(), ExitStack() as stack:
        try:
            follower = stack.enter_context(driver.attach(url, stop, note))
        except StoppedError:
            return []
        prepare_to_record(backend, redactor, project.settings.tools)
        writer = stack.enter_context(closing(SessionWriter(driver.name, backend, project, redactor, note, debug=debug)))
        note(f"Following {driver.title} at {follower.url} into {backend.path}. Ctrl-C stops.")
        follower.follow(writer)
    return list(writer.stored.values())
