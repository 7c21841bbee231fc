"""The copying of a built-in rule into a project, where it replaces the original and can be edited."""

from pathlib import Path

from evaluators.rulebook.definitions import Rulebook
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.userfiles.textfile import read_text, write_text


def copy_rule(name: str, project: Project, rulebook: Rulebook) -> Path:
    """Write the rule's file to `evals/rules/`. Its examples stay behind, since they count on the default parameters."""
    rulebook.require(name)
    if not rulebook.is_ours(rule := rulebook.rules[name]):
        raise InputError(f"{name} is already your own.", f"Edit it in {project.relative(rule.path)}.")
    write_text(copy := project.evals / "rules" / rule.path.name, read_text(rule.path))
    return copy
