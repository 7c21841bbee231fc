"""The `trace` command on a disk that can be made to fail."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.faults.forking import fork_server


@pytest.fixture(scope="session")
def forked(tmp_path_factory):
    """The `trace` command as a process of its own, whose disk can be made to fail."""
    if sys.platform != "linux" or not shutil.which("cc"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The fault tests need Linux and a C compiler.")
    library, source = tmp_path_factory.mktemp("faults") / "disk.so", Path(__file__).with_name("disk.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-U_FORTIFY_SOURCE", "-o", library, source, "-ldl"], check=True)
    with fork_server(library) as run:
        yield run
