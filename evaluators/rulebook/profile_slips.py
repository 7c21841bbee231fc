"""Slips in the settings' profiles that are legal, yet leave an agent, a rule or a parameter without effect."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import NoReturn

from evaluators.rulebook.definitions import Rulebook
from evaluators.rulebook.profiles import FALLBACK, Profile
from tracestore.cases.discovery import find_files
from tracestore.config.agents import agent_key
from tracestore.config.project import SETTINGS_FILE, Project
from tracestore.errors import InputError
from tracestore.userfiles.spelling import is_like, meant
from tracestore.userfiles.textfile import read_text


def check_profiles(
    project: Project, rulebook: Rulebook, profiles: dict[str, Profile], only: Collection[str], forced: str | None
) -> None:
    """Refuse such a slip. It makes no difference to the rules if `only` some run, or to agents if one is `forced`."""
    if forced is None:
        _check_who_is_judged(project, rulebook)
    for name in () if only else project.settings.profiles:
        _check_rules(profiles[name], project, rulebook)


def check_agents(project: Project, profiles: dict[str, Profile], stored: Collection[str]) -> None:
    """Refuse a profile's agent that has no trace and no file, if one of the `stored` agents has nearly that name."""
    present = set(map(agent_key, stored))
    placed = {agent_key(agent) for own in project.settings.profiles.values() for agent in own.agents or ()}
    placed |= {agent_key(agent) for name in project.settings.profiles for agent in profiles[name].agents}
    for name, own in project.settings.profiles.items():
        for agent in own.agents or ():
            if (key := agent_key(agent)) in present or project.agents.knows(agent):
                continue
            for other in sorted(stored):
                if agent_key(other) not in placed and (is_like(key, agent_key(other)) or other.startswith(f"{agent}-")):
                    remedy = f"Did you mean '{other}'? If they are two, list that under `agents` of its own profile."
                    _refuse(name, f"names the agent '{agent}', which has no trace", remedy)


def _check_who_is_judged(project: Project, rulebook: Rulebook) -> None:
    owners: dict[str, str] = {}
    for name, own in project.settings.profiles.items():
        if own.agents is None and name not in rulebook.profiles:
            remedy = "List its `agents`, or write `agents: []` if it is only for --profile."
            like = meant(name, rulebook.profiles)
            _refuse(name, "names no agents, so it judges nobody", f"Did you mean '{like}'?" if like else remedy)
        for agent in own.agents or ():
            if re.search(r"[*?,]", agent):
                remedy = f"List each by name, as in [one, other]. '{FALLBACK}' judges all that no profile names."
                _refuse(name, f"names '{agent}', which is no agent's name", remedy)
            if like := project.agents.meant(agent):
                _refuse(name, f"names the unknown agent '{agent}'", f"Did you mean '{like}'? If not, give it a file.")
            if (owner := owners.setdefault(agent_key(agent), name)) != name:
                _refuse(name, f"names '{agent}', whom profile '{owner}' judges", "An agent has one profile; keep one.")


def _check_rules(profile: Profile, project: Project, rulebook: Rulebook) -> None:
    own = project.settings.profiles[profile.name]
    if own.rules is None and profile.name not in rulebook.profiles and rulebook.built_in.intersection(own.skip):
        remedy = f"A new profile does not start from '{FALLBACK}'. List its `rules`."
        _refuse(profile.name, "skips a built-in rule, but has none", remedy)
    for rule in own.add:
        if rule in own.skip:
            _refuse(profile.name, f"both adds and skips {rule}", "Keep one.")
    shared = {param for view in rulebook.views.values() for param in view.header.params}
    for param in sorted(own.params.keys() - shared):
        rules = [name for name, rule in rulebook.rules.items() if param in rule.header.params]
        if not {*profile.rules, *own.skip}.intersection(rules) and not _does_a_case_name(rules, project):
            remedy = f"Write `add: [{rules[0]}]`, or `skip: [{rules[0]}]` if only --rule is to run it."
            _refuse(profile.name, f"sets {param}, which none of its rules uses", remedy)


def _does_a_case_name(rules: list[str], project: Project) -> bool:
    """Whether a case or a config may name one of `rules`, which then runs whatever the profile."""
    naming = re.compile(rf"(?m)(?:rule\W+|^\s*- |[\[,]\s*)(?:{'|'.join(map(re.escape, rules))})\b")
    for file in find_files([project.evals], project):
        with suppress(InputError):
            if naming.search(read_text(file).replace("_", "-")):
                return True
    return False


def _refuse(profile: str, what: str, remedy: str) -> NoReturn:
    raise InputError(f"{SETTINGS_FILE}: profile '{profile}' {what}.", remedy)
