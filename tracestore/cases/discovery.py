"""The discovery of cases, configs and suites among a project's other files."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from json import detect_encoding
from pathlib import Path

from tracestore.config.project import Project
from tracestore.config.settings_file import is_settings
from tracestore.userfiles.folders import files_below
from tracestore.userfiles.spelling import is_like
from tracestore.userfiles.yamlfile import YAML, top_keys

SCRIPT_SUFFIX = ".script.yaml"
SCRATCH_FOLDER = "evals/test_tmp"
POLICIES_FILE = "evals/policies.yaml"
BASELINE_KEY = "tracestore_baseline"
PROMPT_KEYS = {"prompt", "prompts", "test_cases"}


def find_files(paths: Sequence[Path], project: Project) -> list[Path]:
    """The files among `paths`, less the scripts and settings that a shell's `*` brings, and those in the folders."""
    found = (file for path in paths for file in (_files_in(path, project) if path.is_dir() else [path]))
    return list({project.relative(path): path for path in found if not _serves_another_end(path)}.values())


def holds_policies(path: Path) -> bool:
    """Whether a file is named as the policies are. A case may have that name too."""
    return path.stem.lower() == "policies" and path.suffix.lower() in YAML and not top_keys(path) & PROMPT_KEYS


def is_baseline(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        head = stream.read(128)
        encoding = detect_encoding(head)
        is_object = head.decode(encoding, "replace").lstrip().startswith("{")
        return is_object and f'"{BASELINE_KEY}":' in (head + stream.read()).decode(encoding, "replace")


def _files_in(folder: Path, project: Project) -> Iterator[Path]:
    for path in files_below(folder, besides={(project.evals / "rules").resolve(), project.workdir}):
        if path.suffix.lower() in YAML or _is_suite(path) or _is_case_by_its_keys(path):
            yield path


def _is_case_by_its_keys(path: Path) -> bool:
    """Whether a file is a case though its suffix is not YAML's. Data may have a `prompt` too, but expects nothing."""
    if any(is_like(path.suffix, suffix) or path.name.lower().endswith(f"{suffix}.txt") for suffix in YAML):
        return not path.name.endswith("~") and bool(top_keys(path) & PROMPT_KEYS)
    keys = top_keys(path) if path.suffix.lower() in ("", ".txt", ".json") else set()
    return bool(keys & PROMPT_KEYS and keys & {"behavior", "expectedViolations", "postConditions"})


def _is_suite(path: Path) -> bool:
    folders = Path(os.path.abspath(path)).parent.parts
    in_config = folders[-1:] == ("config",) or folders[-2:] == ("config", "suites")
    return in_config and path.suffix.lower() == ".json" and not path.stem.endswith("schema")


def _serves_another_end(path: Path) -> bool:
    """Whether a file is settings, policies, a script, a baseline, or the examples beside a rule."""
    with suppress(OSError):
        if is_baseline(path):
            return True
    if path.suffix.lower() not in YAML:
        return False
    whole = Path(os.path.abspath(path))
    if is_settings(whole) or (whole.parent.name == "evals" and holds_policies(path)):
        return True
    return path.stem.endswith(".script") or _holds_examples(path)


def _holds_examples(path: Path) -> bool:
    """Whether a file holds a rule's examples. A case may lie beside an SQL file too."""
    with suppress(OSError):
        text = path.read_bytes() if path.with_suffix(".sql").exists() else b""
        return b"steps" in text and not re.search(rb"(?m)^(prompts?|test_cases):", text)
    return False
