"""The viewer, served from the test process, and a browser."""

import csv
import os
import shutil
from contextlib import ExitStack, closing

import httpx
import pytest
from playwright.sync_api import sync_playwright

from tests.support.examples import OWN_RULES_ONLY
from tests.support.pages import text_of
from tracecli.viewer.data.service import Viewer
from tracecli.viewer.server import ViewerServer
from tracestore import Store

_BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser")  # the first opens a page much sooner
_QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"


class Site:
    """The viewer of the project in the current folder, served from this process."""

    def __init__(self, server, viewer):
        self.server, self.viewer = server, viewer

    def url(self, path="/", **parameters):
        return self.server.url(path, parameters)

    def get(self, path="/", **parameters):
        return httpx.get(self.url(path, **parameters), follow_redirects=True, timeout=60, trust_env=False, verify=False)

    def text(self, path="/", **parameters):
        return text_of(self.get(path, **parameters))

    def label(self, trace_id, rule, answer, note="", headers=None, **parameters):
        """Send the form of a label, as the viewer's own page does."""
        url = self.url("/label", **{"id": trace_id, "rule": rule, "then": "/review?"} | parameters)
        headers = {"Origin": url.partition("/label")[0]} if headers is None else headers
        form = {"answer": answer, "note": note}
        return httpx.post(url, data=form, headers=headers, timeout=60, trust_env=False, verify=False)

    def exported(self, column="trace_id", **filters):
        rows = csv.DictReader(self.get("/traces.csv", **filters).text.splitlines())
        return {row["trace_id"]: row[column] for row in rows}


@pytest.fixture
def serve(trace):
    trace.write("evals/trace.yaml", OWN_RULES_ONLY)
    with ExitStack() as stack:

        def start(sql_seconds=30):
            viewer = Viewer(Store(), None, (), sql_seconds)
            server = stack.enter_context(ViewerServer(viewer, 0))
            return Site(server, stack.enter_context(closing(viewer)))

        yield start


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (program := next(filter(None, map(shutil.which, _BROWSERS)), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The viewer's tests need Chromium.")
    environment = {"HOME": str(tmp_path_factory.mktemp("home")), "PATH": os.environ["PATH"]}
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET.split(), env=environment)


@pytest.fixture
def page(browser):
    """Its `complaints` are what the browser logged, which must be nothing by the end."""
    with browser.new_context() as context:
        page = context.new_page()
        page.complaints = []
        page.on("pageerror", lambda error: page.complaints.append(str(error)))
        page.on("console", lambda message: page.complaints.append(message.text))
        page.on("dialog", lambda dialog: (page.complaints.append(dialog.message), dialog.dismiss()))
        yield page
        assert page.complaints == []
