"""The files that `trace init` starts a project with."""

import json
import os
from pathlib import Path

from evaluators.rulebook.policy_files import policy_file, policy_schema
from replay.cases.validation import case_schema
from tracestore.backends.base import is_private
from tracestore.backends.local import LocalBackend
from tracestore.cases.discovery import POLICIES_FILE
from tracestore.config.drivers import DriverName
from tracestore.config.project import Project
from tracestore.config.settings_file import SETTINGS_FILE, settings_in
from tracestore.userfiles.textfile import write_text

_STARTER = Path(__file__).parent / "starter"
_COMMAND = """# Your program, as a list of words. It runs once for each prompt, which takes the place of {prompt}.
# command: [python3, agent.py, "{prompt}"]
"""
# A store that is meant for git: only a recording in progress stays out.
_STORE_FILES = {".gitignore": "*.journal\n*.partial\n", ".gitattributes": "*.parquet binary\n*.answers binary\n"}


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
    if isinstance(store := project.store, Path):
        texts |= {store / name: text for name, text in _STORE_FILES.items()}
    written = {}
    for path, text in texts.items():
        written[project.relative(path)] = is_new = not os.path.lexists(path) or _hides_nothing(path)
        if is_new:
            write_text(path, text)
    return written


def _hides_nothing(path: Path) -> bool:
    """Whether a file is the `.gitignore` that a store was made with, and only the private part has traces yet."""
    if path.name != ".gitignore" or not path.is_file() or path.read_bytes() != b"*\n":
        return False
    store = LocalBackend(path.parent)
    return all(is_private(store, file) for file in store.files())
