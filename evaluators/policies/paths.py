"""A policy's globs as conditions on the paths of `steps`, which may hold wildcards themselves, or be folders."""

import re
from itertools import takewhile

from tracestore.query.sqltext import literal
from tracestore.userfiles.globs import glob_regex

_HOME = r"^(?:/home/[^/]+|(?:[A-Za-z]:)?/Users/[^/]+|/root\b)"


def has_wildcard(glob: str) -> bool:
    return bool(re.search(r"[*?\[{]", glob))


def folder_condition(glob: str) -> str:
    return "folder = '.'" if glob == "." else f"regexp_matches(folder, {_regex(glob)})"


def path_conditions(glob: str, *, is_read: bool, is_exception: bool) -> list[str]:
    """The ways in which `path` fits `glob`. As in `.gitignore`, a name with no folder may lie in any.

    An exception takes away only what lies wholly within it.
    """
    if glob.startswith("~/"):
        return [f"regexp_matches(regexp_replace(path, {literal(_HOME)}, '~'), {_regex(glob)})"]
    if glob.startswith("../") or re.match("[A-Za-z]:/", glob):
        return [f"regexp_matches(path, {_regex(glob)})"]
    within = "**" if glob == "." else glob if "/" in glob.rstrip("/") else f"**/{glob}"
    within = within.removeprefix("./").lstrip("/")
    ways = [f"fits_in_project(path, outside, {_regex(within)})"]
    if glob.startswith("/") or (is_read and within.startswith("**/")):
        ways.append(f"outside AND regexp_matches(ltrim(path, '/'), {_regex(within)})")
    if is_exception:
        return ways
    *leading, name = (f"{within}**" if within.endswith("/") else within).split("/")
    start = "".join(f"{folder}/" for folder in takewhile(lambda part: not has_wildcard(part), leading))
    if start and not is_read:
        ways.append(f"op = 'delete' AND starts_with({literal(start)}, path || '/')")
    parts = ", ".join(map(literal, (start, re.split(r"[*?\[{]", name)[0], re.split(r"[*?\]}]", name)[-1])))
    return [*ways, f"if(NOT outside AND may_stand_for(path, op, {parts}), NULL, false)"]


def _regex(glob: str) -> str:
    """All that a folder holds is also the folder itself, which is how a shell line names that."""
    return literal(glob_regex(re.sub(r"(?<=[^*])/(\*\*)?$", "", glob)))
