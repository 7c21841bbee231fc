import os
import shutil

import offline
import pytest

from tests.live.harness import PASSWORD, Live, copy_sample_project


def pytest_collection_modifyitems(items):
    for item in items:
        if "installed" in item.fixturenames:
            item.add_marker("live")


@pytest.fixture(scope="session")
def installed():
    agents = ("opencode", "claude", "codex")
    needs = {f"{name} (`make test` installs it)": shutil.which(name, path=offline.AGENTS_FOLDER) for name in agents}
    needs["ripgrep"] = shutil.which("rg")
    if missing := [name for name, found in needs.items() if not found]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"The live tests need {' and '.join(missing)}.")


@pytest.fixture
def live(installed, tmp_path, unrehearsed):
    harness = Live(tmp_path.resolve())
    yield harness
    assert harness.close() == [], "processes were left behind"
    assert list(harness.temporary.glob("trace-*")) == [], "a copy of the project was left behind"


@pytest.fixture(scope="package")
def server(installed, tmp_path_factory):
    """A user's own OpenCode with a password, which spares each test a start. Its tests are marked `ON_ONE_SERVER`."""
    host = Live(tmp_path_factory.mktemp("server").resolve())
    host.environment["OPENCODE_SERVER_PASSWORD"] = PASSWORD
    try:
        with host.own_model() as model, host.own_server(model) as running:
            yield running
    finally:
        host.close()


@pytest.fixture
def record(trace, server, monkeypatch, unrehearsed):
    """`trace record --url` on that server, in this process and in a copy of the sample project."""
    copy_sample_project(trace.root)
    monkeypatch.setenv("OPENCODE_SERVER_PASSWORD", PASSWORD)

    def run(*options, url=server.url, status=0):
        done = trace("record", "--url", url, *options)
        assert done.status == status, done.out + done.err
        return done

    return run
