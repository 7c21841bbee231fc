"""An agent's program on this machine: where it is, and whether its version is the one that was tested."""

import logging
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import suppress
from typing import NamedTuple

from tracestore.errors import AgentError

log = logging.getLogger(__name__)

_SECONDS = 30


class Installation(NamedTuple):
    """The program called `command`, which the npm `package` installs. `home_variable` moves the files that it keeps."""

    title: str
    command: str
    package: str
    tested_version: str
    home_variable: str

    def find(self) -> str:
        """Return its path. Raises `AgentError` if it is not on PATH."""
        if program := shutil.which(self.command):
            return os.path.abspath(program)
        cause = f"{self.title} was not found: there is no `{self.command}` on PATH."
        raise AgentError(cause, f"Install it (npm install -g {self.package}), or choose another agent with --driver.")

    def check(self) -> None:
        """Raise if it is missing, and warn of any version but the tested one."""
        program, said = self.find(), b""
        # If it fails, starting it will show why.
        with suppress(OSError, subprocess.TimeoutExpired), tempfile.TemporaryDirectory(prefix="trace-") as home:
            command, variables = [program, "--version"], os.environ | {self.home_variable: home}
            said = subprocess.run(command, input=b"", capture_output=True, env=variables, timeout=_SECONDS).stdout
        version = found[0].decode() if (found := re.search(rb"\d+\.\d+\.\d+[\w.-]*", said)) else "of an unknown version"
        if version != self.tested_version:
            log.warning(
                "%s %s is untested. If it misbehaves, install the tested one: npm install -g %s@%s",
                *(self.title, version, self.package, self.tested_version),
            )
