"""The names in a case, checked against the project. A slip in one would make a check pass, or skip the case."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from evaluators.rulebook.definitions import Definition, Rulebook
from evaluators.rulebook.policy_files import PlacedPolicy, slips_in
from tracestore.cases.expectations import Expectations
from tracestore.cases.loader import CaseEntry
from tracestore.cases.skills import is_plain, skills_in
from tracestore.config.project import SETTINGS_FILE
from tracestore.config.tools import meant_tool
from tracestore.errors import suggest
from tracestore.userfiles.spelling import meant
from tracestore.userfiles.yamlfile import ModelError


def check_names(entry: CaseEntry, rulebook: Rulebook) -> None:
    """Refuse a case that names an unknown rule, or misspells a type of violation, a tool, a skill or an agent."""
    if problems := [
        *_rules(entry, with_own_policies(rulebook, entry)),
        *slips_in(entry.case.policies, entry.project, lambda keys: entry.place("policies", *keys)),
        *_tools(entry),
        *_skills(entry),
        *_config(entry, rulebook),
        *_agent(entry),
    ]:
        raise ModelError("\n".join(problems))


def policies_of(entry: CaseEntry) -> dict[str, PlacedPolicy]:
    policies = entry.case.policies.items()
    return {name: PlacedPolicy(policy, entry.path, entry.place("policies", name)) for name, policy in policies}


def with_own_policies(rulebook: Rulebook, entry: CaseEntry) -> Rulebook:
    return rulebook.with_cases({entry.name: policies_of(entry)}, entry.project)


def tools_named(entry: CaseEntry) -> list[str]:
    options, expectations = entry.case.approval_strategy.config, Expectations.of(entry, entry.project.agents)
    return list(dict.fromkeys([*expectations.named_tools, *options.allowed_tools, *options.denied_tools]))


def skills_named(entry: CaseEntry) -> list[str]:
    """The skills that a case names, and that the project could hold."""
    behavior = entry.case.behavior
    return list(filter(is_plain, dict.fromkeys([*behavior.must_use_skills, *behavior.must_not_use_skills])))


def types_of(rule: Definition, rulebook: Rulebook) -> set[str]:
    """The types of violation that a rule may report, as far as its text and that of its views show."""
    texts = (each.query for each in (rule, *rulebook.views_used_by(rule.query)))
    words = set(re.findall(r"'([\w-]+)'", " ".join(texts))) if "type" in rule.names else set()
    words |= {start + word for start in words if start.endswith("-") for word in words}
    if words and rulebook.is_ours(rule):
        return {word for word in words if "-" in word.strip("-")}
    return {rule.name, *words}


def _rules(entry: CaseEntry, rulebook: Rulebook) -> Iterator[str]:
    for location, expected in entry.case.named_violations:
        if not (rule := rulebook.rules.get(expected.rule)):
            remedy = suggest(expected.rule, rulebook.rules)
            yield f"{entry.place(*location, 'rule')}: there is no rule '{expected.rule}'. {remedy}"
        elif (wanted := expected.violation_type) and wanted not in (types := types_of(rule, rulebook)):
            may_compute_it = "type" in rule.names and not rulebook.is_ours(rule)
            if meant(wanted, types) or not may_compute_it:
                nearest = get_close_matches(wanted.lower(), types, n=1)
                remedy = (
                    f"Did you mean '{nearest[0]}'?" if nearest else f"`trace rules show {rule.name}` has its types."
                )
                yield f"{entry.place(*location, 'violationType')}: {rule.name} never reports '{wanted}'. {remedy}"


def _tools(entry: CaseEntry) -> Iterator[str]:
    for tool in tools_named(entry):
        if name := meant_tool(tool, entry.project.tools):
            remedy = f"If it is a tool of its own, write `tools: {{{tool}: {tool}}}` in {SETTINGS_FILE}."
            yield f"{entry.place_of_value(tool)}: '{tool}' is no known tool. Did you mean '{name}'? {remedy}"


def _skills(entry: CaseEntry) -> Iterator[str]:
    for skill in skills_named(entry):
        if name := meant(skill, skills_in(entry.project.workdir)):
            remedy = f"Did you mean '{name}'? If it is a skill of its own, put it in the project."
            yield f"{entry.place_of_value(skill)}: the project has no skill '{skill}'. {remedy}"


def _config(entry: CaseEntry, rulebook: Rulebook) -> Iterator[str]:
    """OpenAgentsControl's configs also name evaluators that never existed, so only a near miss is refused."""
    for number, name in enumerate(entry.config.named_rules):
        nearest = name not in rulebook.rules and get_close_matches(name.lower(), rulebook.rules, n=1, cutoff=0.8)
        if nearest and entry.home and entry.home.config_file:
            place = entry.home.read(entry.home.config_file).place(("evaluators", number))
            yield f"{place}: there is no rule '{name}'. Did you mean '{nearest[0]}'?"


def _agent(entry: CaseEntry) -> Iterator[str]:
    if entry.agent and (name := entry.project.agents.meant(entry.agent)):
        remedy = f"Did you mean '{name}'? If it is an agent of its own, give it a file."
        yield f"{entry.place('agent')}: no agent file is '{entry.agent}'. {remedy}"
