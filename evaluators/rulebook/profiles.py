"""Profiles, which say which rules, with which parameters, judge which agents."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from evaluators.rulebook.definitions import Definition, Rulebook
from evaluators.rulebook.header import Header
from tracestore.config.project import SETTINGS_FILE, ProfileSettings, Project
from tracestore.errors import InputError, suggest

FALLBACK = "general"
_TYPES: dict[type, str] = {int: "a number", float: "a number", str: "text", bool: "true or false", list: "a list"}


@dataclass(frozen=True)
class Profile:
    """A set of rules and parameters, and the agents that it judges."""

    name: str
    agents: list[str]
    rules: list[str]
    params: dict[str, Any]

    def values_for(self, definition: Definition) -> dict[str, Any]:
        """The parameters of a rule or a view in this profile. A single value will do where the default is a list."""
        values = {}
        for name, default in definition.header.params.items():
            value = self.params.get(name, default)
            values[name] = [value] if isinstance(default, list) and not isinstance(value, list) else value
        return values

    def variables(self, definition: Definition, rulebook: Rulebook) -> dict[str, Any]:
        """The parameters that a query gets: its own, and those of the views that it names."""
        text = definition.sql.lower()
        shared = (each for view in rulebook.views.values() for each in self.values_for(view).items())
        return {name: value for name, value in shared if name.lower() in text} | self.values_for(definition)


def load_profiles(project: Project, rulebook: Rulebook) -> dict[str, Profile]:
    """The profiles by name. The user's own come first, since an agent gets the first profile that names it."""
    chosen = project.settings.profiles
    listed = {rule for profile in chosen.values() for rule in profile.rules or ()}
    placed = rulebook.built_in | rulebook.of_cases | listed
    everywhere = [rule for rule in rulebook.rules if rule not in placed]
    headers = [each.header for each in (*rulebook.rules.values(), *rulebook.views.values())]
    params = {name for header in headers for name in header.params}

    profiles = {}
    for name in sorted(chosen | rulebook.profiles, key=lambda name: name in rulebook.profiles):
        base, own = rulebook.profiles.get(name, ProfileSettings()), chosen.get(name, ProfileSettings())
        usual = [rule for rule in base.rules or () if rule in rulebook.rules]
        rules = list(dict.fromkeys([*(usual if own.rules is None else own.rules), *own.add]))
        _require_known([*rules, *own.skip], rulebook.rules, "rule", name)
        _require_known(own.params, params, "parameter", name)
        for header in headers:
            for param in header.params.keys() & own.params.keys():
                _require_fitting(own.params[param], header, param, name)
        named = own.agents and list(dict.fromkeys([*own.agents, *map(project.agents.name, own.agents)]))
        agents = (base.agents if named is None else named) or []
        rules = [rule for rule in dict.fromkeys((*rules, *everywhere)) if rule not in own.skip]
        profiles[name] = Profile(name, agents, rules, own.params)
    return profiles


def profile_named(name: str, profiles: dict[str, Profile]) -> Profile:
    if name not in profiles:
        raise InputError(f"There is no profile '{name}'.", suggest(name, profiles))
    return profiles[name]


def _require_known(names: Collection[str], known: Collection[str], what: str, profile: str) -> None:
    for name in names:
        if name not in known:
            raise InputError(
                f"{SETTINGS_FILE}: profile '{profile}' names the unknown {what} '{name}'.", suggest(name, known)
            )


def _require_fitting(value: Any, header: Header, param: str, profile: str) -> None:
    """Refuse a value that lacks the type of the parameter's default, or is not among its choices."""
    default, values = header.params[param], [value]
    if isinstance(default, list):
        if isinstance(value, str) and ", " in value:
            cause = f"{SETTINGS_FILE}: profile '{profile}' sets {param} to the one text {value!r}."
            raise InputError(cause, f"Write a list in brackets: [{value}]")
        default, values = next(iter(default), None), value if isinstance(value, list) else values
    for each in values:
        if _TYPES.get(type(default)) not in (None, _TYPES.get(type(each))):
            cause = (
                f"{SETTINGS_FILE}: profile '{profile}' sets {param} to {each!r}, which is not {_TYPES[type(default)]}."
            )
            raise InputError(cause, f"Its default is {header.params[param]!r}.")
        if param in header.choices:
            _require_known([str(each)], list(map(str, header.choices[param])), f"value of {param}", profile)
