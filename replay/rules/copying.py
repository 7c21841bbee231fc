"""The copying of a built-in rule into a project, where it replaces the original and can be edited."""

from pathlib import Path

from evaluators.rulebook.definitions import Rulebook
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.userfiles.textfile import read_text, write_text


def copy_rule(name: str, project: Project, rulebook: Rulebook) -> list[Path]:
    """Write the rule's file to `evals/rules/`, and its examples unless some are there. Returns the new files."""
    rulebook.require(name)
    if not rulebook.is_ours(rule := rulebook.rules[name]):
        raise InputError(f"{name} is already your own.", f"Edit it in {project.relative(rule.path)}.")
    examples = [path for path in rulebook.examples if path.stem == name]
    originals = [rule.path, *(examples if all(path.parent == rule.path.parent for path in examples) else ())]
    copies = [project.evals / "rules" / path.name for path in originals]
    for original, copy in zip(originals, copies, strict=True):
        write_text(copy, read_text(original))
    return copies
