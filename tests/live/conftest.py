import os
import shutil

import offline
import pytest

from tests.live.harness import Live


def pytest_collection_modifyitems(items):
    for item in items:
        if "live" in item.fixturenames:
            item.add_marker("live")


@pytest.fixture
def live(tmp_path):
    needs = {"OpenCode (`make test` installs it with npm)": shutil.which("opencode", path=offline.OPENCODE_FOLDER)}
    needs["ripgrep"] = shutil.which("rg")
    if missing := [name for name, found in needs.items() if not found]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"The live tests need {' and '.join(missing)}.")
    harness = Live(tmp_path.resolve())
    yield harness
    assert harness.close() == [], "processes were left behind"
    assert list(harness.temporary.glob("trace-*")) == [], "a copy of the project was left behind"
