"""Wildcards in paths, as regular expressions that Python and DuckDB read alike."""

import re

from tracestore.errors import InputError

_ALTERNATIVES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_ODD_BRACKET = re.compile(r"(?<!\\)\[(?![!^]?(?:\w-\w|[\w.])+\])")  # the two engines differ on those
_MOST_ALTERNATIVES = 1_000


def glob_regex(pattern: str) -> str:
    """A regular expression that matches the glob `pattern` from a path's start.

    `*` stays within a folder, `**` crosses them, and a folder stands for all that is in it. The pattern also matches
    itself, as `app/[id]/page.tsx` must.
    """
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern  # slow to load, and seldom needed

    pattern = pattern.removeprefix("./")
    regexes = [f"^{re.escape(pattern)}$"]
    for each in _expanded(pattern):
        try:
            regex, _ = GitIgnoreBasicPattern.pattern_to_regex("/" + _ODD_BRACKET.sub(r"\\[", each.removeprefix("./")))
            regexes += [re.compile(regex).pattern] if regex else []
        except (ValueError, re.error):  # no wildcard after all
            continue
    return "|".join(regexes)


def _expanded(pattern: str) -> list[str]:
    done: list[str] = []
    pending = [pattern]
    while pending:
        if len(done) >= _MOST_ALTERNATIVES:
            raise InputError(f"{pattern:.60} stands for over {_MOST_ALTERNATIVES:,} paths.", "Use * for some of them.")
        if found := _ALTERNATIVES.search(each := pending.pop()):
            pending += [each[: found.start()] + option + each[found.end() :] for option in found[1].split(",")]
        else:
            done.append(each)
    return done
