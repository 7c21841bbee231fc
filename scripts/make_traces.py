"""A script that remakes `traces/`: it records the cases in `evals/` with the real agents and the scripted model."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from offline import ROOT, environment

_ON_A_SECOND_AGENT = ["record", "--scripted", "evals/cases/shared", "--agent", "opencoder"]
_ON_OTHER_PROGRAMS = ["record", "--scripted", "evals/cases/shared", "--driver", "claude-code", "--driver", "codex"]
_WITHOUT_VENDORS_WORDS = {"CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": "1"}  # which its log would repeat


def main() -> int:
    # In /tmp, because the traces hold the paths of the copies, and a user's own temporary folder can name them.
    with tempfile.TemporaryDirectory(prefix="trace-", dir="/tmp") as scratch:
        store = Path(scratch, "store")
        for command in (["record", "--scripted", "--jobs", "2"], _ON_A_SECOND_AGENT, _ON_OTHER_PROGRAMS, ["compact"]):
            arguments = [sys.executable, "-m", "tracecli", *command, "--store", str(store)]
            variables = environment(Path(scratch, "home")) | _WITHOUT_VENDORS_WORDS
            if status := subprocess.run(arguments, cwd=ROOT, env=variables).returncode:
                return status
        samples = ROOT / "traces"
        samples.mkdir(exist_ok=True)
        old = list(samples.glob("*.parquet"))
        for file in store.glob("*.parquet"):
            shutil.copyfile(file, samples / file.name)
        for file in old:
            file.unlink()
    return 0


if __name__ == "__main__":
    sys.exit(main())
