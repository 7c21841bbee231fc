"""The catalogue of a project's rules."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evaluators.rulebook.definitions import Rulebook
from evaluators.rulebook.evaluators import Evaluators
from tracestore.config.project import Project


@dataclass(frozen=True)
class RuleFacts:
    """A rule as `trace rules show` explains it.

    `params` include those of the shared `views` that it uses, as its first profile sets them.
    """

    name: str
    severity: str
    profiles: list[str]
    description: str
    reason: str
    params: dict[str, Any]
    views: list[str]
    path: Path


def catalogue(project: Project, rulebook: Rulebook) -> dict[str, RuleFacts]:
    profiles = Evaluators.load(project, rulebook).profiles.values()
    found = {}
    for name, rule in rulebook.rules.items():
        judging = [profile for profile in profiles if name in profile.rules]
        views = rulebook.views_used_by(rule.sql)
        params: dict[str, Any] = {}
        # Few parameters of the views that lie behind `steps` bear on a policy.
        for each in (rule, *(view for view in reversed(views) if not rule.policy or view.name in rule.names)):
            params |= judging[0].values_for(each) if judging else each.header.params
        header = rule.header
        found[name] = RuleFacts(
            name,
            header.severity,
            [profile.name for profile in judging],
            " ".join(header.description.split()),
            " ".join(header.reason.split()),
            params,
            sorted(view.name for view in views if not view.header.internal),
            rule.path,
        )
    return found
