"""Warnings about what is legal in a case, and probably not what its author meant."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from evaluators.rulebook.case_names import skills_named, tools_named, types_of, with_own_policies
from evaluators.rulebook.definitions import Rulebook
from tracestore.cases.expectations import Expectations
from tracestore.cases.loader import CaseEntry
from tracestore.cases.skills import skills_in
from tracestore.config.project import SETTINGS_FILE, Project
from tracestore.errors import suggest

NEVER_PASSES = "it can never pass"
_WORD_IN_SQL = re.compile(r"'([\w-]+)'")


def lint(entry: CaseEntry, expectations: Expectations, rulebook: Rulebook, project: Project) -> Iterator[str]:
    yield from expectations.unchecked
    yield from _odd_violations(entry, with_own_policies(rulebook, entry))
    yield from _odd_tools(entry, project)
    yield from _odd_skills(entry, project)
    contradictions = *_contradictions(expectations), *_required_and_forbidden(expectations)
    yield from (f"{entry.place()}: {NEVER_PASSES}: {why}." for why in contradictions)
    agent = entry.case.agent
    if agent and project.agents.files and not project.agents.knows(agent):
        yield f"{entry.place('agent')}: no agent file is '{agent}'. {suggest(agent, project.agents.files)}"
    if outside := entry.case.absolute_paths:
        place = entry.place("prompts" if entry.case.prompts else "prompt")
        yield f"{place}: {outside[0]} lies outside the project, so file tools reach it only under --in-place."


def _odd_violations(entry: CaseEntry, rulebook: Rulebook) -> Iterator[str]:
    for location, expected in entry.case.named_violations:
        rule = rulebook.rules[expected.rule]
        words = _WORD_IN_SQL.findall(rule.query)
        if expected.severity not in (None, rule.header.severity, *words):
            place = entry.place(*location, "severity")
            yield f"{place}: severity '{expected.severity}' is not checked: any violation of {rule.name} counts."
        if (wanted := expected.violation_type) and wanted not in types_of(rule, rulebook):
            yield f"{entry.place(*location, 'violationType')}: {rule.name} does not seem to report '{wanted}'."


def _odd_tools(entry: CaseEntry, project: Project) -> Iterator[str]:
    for tool in tools_named(entry):
        # An MCP server's tools are called `server_tool`, and cannot be known without starting it.
        if tool.isalnum() and not project.has_tool(tool):
            remedy = f"Check its spelling, or add it to `tools` in {SETTINGS_FILE}."
            yield f"{entry.place_of_value(tool)}: '{tool}' is no known tool. {remedy}"


def _odd_skills(entry: CaseEntry, project: Project) -> Iterator[str]:
    named = list(skills_named(entry))
    known = skills_in(project.workdir) if named else {}
    for skill in named:
        # It may be one of the user's own, or come with the agent.
        if known and skill not in known:
            yield f"{entry.place_of_value(skill)}: the project has no skill '{skill}'. {suggest(skill, known)}"


def _required_and_forbidden(expectations: Expectations) -> Iterator[str]:
    """The skills and texts that a case both asks for and rules out."""
    banned = [name for skill in expectations.skills if not skill.wanted for name in skill.names]
    for skill in expectations.skills:
        spellings = (skill.name, skill.name.rpartition(":")[2])
        if skill.wanted and any(fnmatchcase(spelling, name) for spelling in spellings for name in banned):
            yield f"the skill {skill.name} is both required and forbidden"
    replies, files = expectations.reply_texts, expectations.file_checks
    unsaid = [text for each in replies if not each.wanted for text in each.any_of]
    demands = [(each.any_of, unsaid) for each in replies if each.wanted and not each.ignore_case]
    for check in files:
        lacking = [text for other in files if other.path == check.path for text in other.lacks]
        demands += (([text], lacking) for text in check.has)
    for any_of, forbidden in demands:
        if all(any(part in text for part in forbidden) for text in any_of):
            yield f"the text {any_of[0]!r} is both required and forbidden"


def _contradictions(expectations: Expectations) -> Iterator[str]:
    forbidden = {*expectations.forbidden_tools, *(["task"] if expectations.forbids_delegation else [])}
    required = [calls.tools for calls in expectations.required_calls if calls.at_least] + [["task"]] * bool(
        expectations.delegations
    )
    for tools in required:
        if forbidden.issuperset(tools):
            yield f"{' or '.join(tools)} is both required and forbidden"
    if expectations.tool_sets and all(forbidden.intersection(tools) for tools in expectations.tool_sets):
        yield "each set of mustUseAnyOf has a forbidden tool"
    bounds = {
        "tool calls": (
            max(expectations.min_tool_calls or 0, bool(required or expectations.tool_sets)),
            expectations.max_tool_calls,
        ),
        "messages": (expectations.min_messages or 0, expectations.max_messages),
        **{f"characters in {c.path}": (c.min_length or 0, c.max_length) for c in expectations.file_checks},
    }
    for unit, (low, high) in bounds.items():
        if high is not None and low > high:
            yield f"it needs at least {low:d} {unit}, and allows at most {high}"
    for each in expectations.expected_violations:
        denials = (
            other.type
            for other in expectations.expected_violations
            if other.rule == each.rule and not other.should_violate
        )
        if each.should_violate and any(denied in (None, each.type) for denied in denials):
            yield f"it expects a violation of {each.rule}, and none"
