"""The files that `trace init` starts a project with."""

import json
import os
from pathlib import Path

from evaluators.rulebook.policy_files import policy_file, policy_schema
from replay.cases.validation import case_schema
from tracestore.backends.privacy import open_to_git
from tracestore.cases.discovery import POLICIES_FILE
from tracestore.config.drivers import DriverName
from tracestore.config.project import Project
from tracestore.config.settings_file import SETTINGS_FILE, settings_in
from tracestore.userfiles.textfile import write_text

_STARTER = Path(__file__).parent / "starter"
_COMMAND = """# Your program, as a list of words. It runs once for each prompt, which takes the place of {prompt}.
# command: [python3, agent.py, "{prompt}"]
"""


def initialise(project: Project, driver: DriverName) -> dict[str, bool]:
    """Write the starter files, and return for each whether it was written. What is there already stays as it is."""
    texts = {project.evals / file.name: file.read_text(encoding="utf-8") for file in sorted(_STARTER.iterdir())}
    texts[project.root / SETTINGS_FILE] += f"driver: {driver}\n" + _COMMAND * (driver == "command")
    if settings := settings_in(project.root):  # which may be trace.yml
        texts[settings] = texts.pop(project.root / SETTINGS_FILE)
    if policies := policy_file(project):
        texts[policies] = texts.pop(project.root / POLICIES_FILE)
    for name, schema in (("case", case_schema()), ("policies", policy_schema())):
        texts[project.evals / f"{name}.schema.json"] = json.dumps(schema, indent=2) + "\n"
    written = {}
    for path, text in texts.items():
        written[project.relative(path)] = is_new = not os.path.lexists(path)
        if is_new:
            write_text(path, text)
    if isinstance(store := project.store, Path):
        written |= {project.relative(path): is_new for path, is_new in open_to_git(store).items()}
    return written
