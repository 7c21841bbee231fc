"""The discovery of cases, configs and suites among a project's other files."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from json import detect_encoding
from pathlib import Path

from tracestore.config.project import SETTINGS_FILE, Project
from tracestore.userfiles.yamlfile import YAML

SCRIPT_SUFFIX = ".script.yaml"
SCRATCH_FOLDER = "evals/test_tmp"
BASELINE_KEY = "tracestore_baseline"
_FOLDERS_WITHOUT_CASES = {"_archive", "test_tmp", "node_modules"}


def find_files(paths: Sequence[Path], project: Project) -> list[Path]:
    """The files among `paths`, less the scripts and settings that a shell's `*` brings, and those in the folders."""
    found = (file for path in paths for file in (_files_in(path, project) if path.is_dir() else [path]))
    return list({project.relative(path): path for path in found if not _serves_another_end(path)}.values())


def is_baseline(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        head = stream.read(128)
        encoding = detect_encoding(head)
        is_object = head.decode(encoding, "replace").lstrip().startswith("{")
        return is_object and f'"{BASELINE_KEY}":' in (head + stream.read()).decode(encoding, "replace")


def _files_in(folder: Path, project: Project) -> Iterator[Path]:
    elsewhere = {project.evals / "rules", project.workdir}
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir():
            # A link could lead in a circle.
            if not path.is_symlink() and path.name not in _FOLDERS_WITHOUT_CASES and path.resolve() not in elsewhere:
                yield from _files_in(path, project)
        elif path.suffix.lower() in YAML or _is_suite(path):
            yield path


def _is_suite(path: Path) -> bool:
    folders = Path(os.path.abspath(path)).parent.parts
    in_config = folders[-1:] == ("config",) or folders[-2:] == ("config", "suites")
    return in_config and path.suffix.lower() == ".json" and not path.stem.endswith("schema")


def _serves_another_end(path: Path) -> bool:
    """Whether a file is settings, a script, a baseline, or the examples beside a rule."""
    with suppress(OSError):
        if is_baseline(path):
            return True
    if path.suffix.lower() not in YAML:
        return False
    is_settings = os.path.abspath(path).endswith(f"/{SETTINGS_FILE}")
    return is_settings or path.stem.endswith(".script") or _holds_examples(path)


def _holds_examples(path: Path) -> bool:
    """Whether a file holds a rule's examples. A case may lie beside an SQL file too."""
    with suppress(OSError):
        text = path.read_bytes() if path.with_suffix(".sql").exists() else b""
        return b"steps" in text and not re.search(rb"(?m)^(prompts?|test_cases):", text)
    return False
