"""The impact of a change: which rules it can reach, so that a diff runs no other. It errs towards too many."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from evaluators.rulebook.definitions import BEHAVIOR, Definition, Rulebook
from evaluators.rulebook.evaluators import Evaluators
from evaluators.rulebook.phrasebook import VARIABLES
from evaluators.rulebook.profiles import Profile
from tracestore.config.agents import agent_key


class VersionChange(NamedTuple):
    """Two versions of the evaluators, and how far the difference reaches.

    `rules` may answer otherwise for a trace whose case is the same. `same_views` hold the same rows in both versions.
    `cases` are the paths of those that differ.
    """

    old: Evaluators
    new: Evaluators
    rules: set[str]
    same_views: set[str]
    cases: list[str]


def change_between(old: Evaluators, new: Evaluators) -> VersionChange:
    cases = [name for name, row in new.cases.rows.items() if row != old.cases.rows[name]]
    rules, same_views = _reach(old, new, cases_differ=bool(cases))
    return VersionChange(old, new, rules & set(new.only or rules), same_views, cases)


def _reach(old: Evaluators, new: Evaluators, *, cases_differ: bool) -> tuple[set[str], set[str]]:
    sides = old, new
    if _profiles_by_agent(old) != _profiles_by_agent(new) or old.profiles.keys() != new.profiles.keys():
        return {BEHAVIOR, *old.rulebook.rules, *new.rulebook.rules}, set()

    changed_views = _differing(*map(_views, sides))
    changed = {name.lower() for name in changed_views | _differing(*map(_shared_parameters, sides))}
    if old.rulebook.macros != new.rulebook.macros or old.rulebook.phrasebook != new.rulebook.phrasebook:
        changed |= {*old.rulebook.macros, *new.rulebook.macros, *VARIABLES}

    if old.project.settings.judge != new.project.settings.judge:
        changed.add("by_judge")

    rules = _differing(*map(_rules, sides))
    if old.rulebook.expectations != new.rulebook.expectations:
        rules.add(BEHAVIOR)
    if changed:
        rules |= {name for name, rule in new.rulebook.rules.items() if _words(rule, new.rulebook) & changed}
        rules |= {BEHAVIOR for each in new.rulebook.expectations if _words(each, new.rulebook) & changed}
    if cases_differ:
        changed.add("cases")
        # Through such a rule, a trace's verdict may depend on another's case.
        comparing = new.comparing - {BEHAVIOR}
        rules |= {name for name in comparing if "cases" in _words(new.rulebook.rules[name], new.rulebook)}
    views = (
        name for name, view in new.rulebook.views.items() if not (changed and _words(view, new.rulebook) & changed)
    )
    return rules, set(views) - changed_views


def _profiles_by_agent(side: Evaluators) -> dict[str, str]:
    """Each agent's profile, which is the first that names it."""
    profiles = reversed(side.profiles.values())
    return {agent_key(agent): profile.name for profile in profiles for agent in profile.agents}


def _profiles(side: Evaluators) -> list[Profile]:
    return [side.profiles[name] for name in sorted(side.profiles)]


def _rules(side: Evaluators) -> dict[str, object]:
    """Each rule with its settings. Values are compared as text, since to Python `1` is `1.0` and `true`."""
    return {
        name: (rule, repr([(name in profile.rules, profile.values_for(rule)) for profile in _profiles(side)]))
        for name, rule in side.rulebook.rules.items()
    }


def _views(side: Evaluators) -> dict[str, object]:
    """Each view's query and settings, less the blank lines that stand for its header, which change no row."""
    return {
        name: (view.query.removeprefix("(").lstrip(), repr([profile.values_for(view) for profile in _profiles(side)]))
        for name, view in side.rulebook.views.items()
    }


def _shared_parameters(side: Evaluators) -> dict[str, object]:
    """The values of the views' parameters, which a rule may use without the view."""
    return {
        name: repr([profile.values_for(view)[name] for profile in _profiles(side)])
        for view in side.rulebook.views.values()
        for name in view.header.params
    }


def _differing(old: Mapping[str, object], new: Mapping[str, object]) -> set[str]:
    return {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)}


def _words(definition: Definition, rulebook: Rulebook) -> set[str]:
    """The words of a query and of its views, those in strings too, as in `getvariable('name')`."""
    texts = (each.sql for each in (definition, *rulebook.views_used_by(definition.sql)))
    return set(re.findall(r"\w+", " ".join(texts).lower()))
