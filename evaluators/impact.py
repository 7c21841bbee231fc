"""Which rules a change can reach, so that a diff runs no other. It errs towards too many."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from evaluators.definitions import BEHAVIOR, Definition, Rulebook
from evaluators.phrasebook import VARIABLES
from evaluators.profiles import Profile
from tracestore.agents import agent_key


class Evaluators(NamedTuple):
    rulebook: Rulebook
    profiles: dict[str, Profile]


class Impact(NamedTuple):
    """`rules` may answer otherwise for a trace whose case is the same. `same_views` hold the same rows for all."""

    rules: set[str]
    same_views: set[str]


def impact(old: Evaluators, new: Evaluators, *, cases_differ: bool) -> Impact:
    sides = old, new
    if _seating(old) != _seating(new) or old.profiles.keys() != new.profiles.keys():
        return Impact({BEHAVIOR, *old.rulebook.rules, *new.rulebook.rules}, set())

    changed_views = _differing(*map(_views, sides))
    changed = {name.lower() for name in changed_views | _differing(*map(_shared_parameters, sides))}
    if old.rulebook.macros != new.rulebook.macros or old.rulebook.phrasebook != new.rulebook.phrasebook:
        changed |= {*old.rulebook.macros, *new.rulebook.macros, *VARIABLES}

    rules = _differing(*map(_rules, sides))
    if old.rulebook.expectations != new.rulebook.expectations:
        rules.add(BEHAVIOR)
    if changed:
        rules |= {name for name, rule in new.rulebook.rules.items() if _words(rule, new.rulebook) & changed}
        rules |= {BEHAVIOR for each in new.rulebook.expectations if _words(each, new.rulebook) & changed}
    changed |= {"cases"} if cases_differ else set()
    views = (
        name for name, view in new.rulebook.views.items() if not (changed and _words(view, new.rulebook) & changed)
    )
    return Impact(rules, set(views) - changed_views)


def _seating(side: Evaluators) -> dict[str, str]:
    """An agent gets the first profile that names it."""
    profiles = reversed(side.profiles.values())
    return {agent_key(agent): profile.name for profile in profiles for agent in profile.agents}


def _profiles(side: Evaluators) -> list[Profile]:
    return [side.profiles[name] for name in sorted(side.profiles)]


def _rules(side: Evaluators) -> dict[str, object]:
    """Values are compared as text, since to Python `1` is `1.0` and `true`."""
    return {
        name: (rule, repr([(name in profile.rules, profile.values_for(rule)) for profile in _profiles(side)]))
        for name, rule in side.rulebook.rules.items()
    }


def _views(side: Evaluators) -> dict[str, object]:
    """A query starts with a blank line for each line of its header, whose length changes no row."""
    return {
        name: (view.query.removeprefix("(").lstrip(), repr([profile.values_for(view) for profile in _profiles(side)]))
        for name, view in side.rulebook.views.items()
    }


def _shared_parameters(side: Evaluators) -> dict[str, object]:
    """A rule may use a view's parameter without the view."""
    return {
        name: repr([profile.values_for(view)[name] for profile in _profiles(side)])
        for view in side.rulebook.views.values()
        for name in view.header.params
    }


def _differing(old: Mapping[str, object], new: Mapping[str, object]) -> set[str]:
    return {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)}


def _words(definition: Definition, rulebook: Rulebook) -> set[str]:
    """Of it and of the views that it uses, those in text too, as in `getvariable('name')`."""
    texts = (each.sql for each in (definition, *rulebook.views_used_by(definition.sql)))
    return set(re.findall(r"\w+", " ".join(texts).lower()))
