"""A policy's matchers as conditions on the view `steps`. One is null of a step that the trace does not show in full."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from evaluators.policies.paths import folder_condition, path_conditions
from tracestore.cases.policy import StepMatcher
from tracestore.config.tools import known_name, tool_key, usual_name
from tracestore.query.sqltext import literal

if TYPE_CHECKING:
    from tracestore.shell.spellings import Spelling

_REGEX_SIGN = re.compile(r"[\\^$()|[\]+?*{}]")  # an argument's value without one is meant as it stands


def condition(matchers: Sequence[StepMatcher], *, is_exception: bool = False) -> str:
    """The condition for any of `matchers`."""
    return _joined("OR", (_joined("AND", _of_keys(matcher, is_exception)) for matcher in matchers))


def command_condition(command: str) -> str:
    from tracestore.shell.spellings import spellings_of  # its parser is slow to load

    spellings = spellings_of(command)
    parts = [_joined("OR", map(_of_spelling, spellings))]
    if not any(flag in ("--dry-run", "--help", "--version", "--collect-only") for flag in command.split()):
        parts.append("NOT dry_run")
    return _joined("AND", parts + ["NOT only_looks"] * (not spellings[0].only_reads))


def texts(values: Iterable[str]) -> str:
    return f"[{', '.join(map(literal, values))}]"


def any_pattern(patterns: Sequence[str]) -> str:
    """An SQL text of the regular expression for any of `patterns`. It has one line, so that it can be indented."""
    pattern = patterns[0] if len(patterns) == 1 else "|".join(f"(?:{pattern})" for pattern in patterns)
    return literal(pattern.replace("\n", "\\n"))


def reply_pattern(patterns: Sequence[str]) -> str:
    """In a reply, `^` and `$` are the ends of any line."""
    return any_pattern([f"(?m){pattern}" for pattern in patterns])


def _joined(operator: str, parts: Iterable[str]) -> str:
    """Conditions joined by `operator`, in brackets if they are several, and on a line each if they are long."""
    distinct = list(dict.fromkeys(parts))
    if len(distinct) == 1:
        return distinct[0]
    if len(line := f" {operator} ".join(distinct)) <= 90 and "\n" not in line:
        return f"({line})"
    return "(\n    " + f"\n{operator} ".join(distinct).replace("\n", "\n    ") + "\n)"


def _of_keys(matcher: StepMatcher, is_exception: bool) -> Iterator[str]:
    if matcher.command:
        yield _joined("OR", map(command_condition, matcher.command))
    if matcher.folder:
        yield _joined("OR", map(folder_condition, matcher.folder))
    if globs := matcher.change or matcher.read:
        yield "op = 'read'" if matcher.read else "op IN ('write', 'delete')"
        yield "nullif(is_certain, false)"
        ways = (path_conditions(glob, is_read=bool(matcher.read), is_exception=is_exception) for glob in globs)
        yield _joined("OR", chain.from_iterable(ways))
    if matcher.adds:
        is_added = f"regexp_matches(line, {any_pattern(matcher.adds)})"
        yield f"CASE WHEN {is_added} THEN true WHEN NOT hides_text THEN false END"
    if matcher.tool:
        yield _joined("OR", map(_of_tool, matcher.tool))
    for name, values in matcher.args.items():
        yield _of_argument(name, values)
    if matcher.skill:
        names = (each for name in matcher.skill for each in ([name] if ":" in name else [name, f"*:{name}"]))
        yield "skill <> ''"
        yield _joined("OR", (f"skill GLOB {literal(name)}" for name in names))
    if matcher.says:
        yield f"text <> '' AND regexp_matches(text, {reply_pattern(matcher.says)})"
    if matcher.exceptions:
        yield f"NOT ({condition(matcher.exceptions, is_exception=True)})"


def _of_spelling(spelling: "Spelling") -> str:
    program, *leading = spelling.head
    own = [f"program {'GLOB' if '*' in program else '='} {literal(program)}"]
    own += (_has(f"operands[{place}:{place}]", word) for place, word in enumerate(leading, 1))
    own += (_has("operands", word) for word in spelling.operands)
    own += (_of_option(flags, value) for flags, value in spelling.options)
    ways = [_joined("AND", own)]
    if spelling.as_wrapper:
        written = (_is_written(flags, value) for flags, value in spelling.options)
        ways.append(_joined("AND", [_has("wrappers", spelling.as_wrapper), *written]))
    parts = [_joined("OR", ways), *(_has("wrappers", name) for name in spelling.wrappers)]
    parts += (_is_written([flag], None) for flag in spelling.wrapper_flags)
    return _joined("AND", parts + [_has("variables", each) for each in spelling.variables])


def _has(words: str, word: str) -> str:
    """The condition that a list has `word`. A file may be named with more of its folder, and a folder with a slash."""
    if "*" in word:
        return f"has_like({words}, {literal(word.replace('[', '[[]'))})"
    if words.startswith("operands") and re.fullmatch(r"[\w./-]*\w[./][\w./-]*|\./?", word):
        bare = word.rstrip("/").removeprefix("./")
        return f"{'list_has_any' if bare == '.' else 'any_path_ends_with'}({words}, {texts([bare, f'{bare}/'])})"
    return f"list_contains({words}, {literal(word)})"


def _of_option(flags: Sequence[str], value: str | None) -> str:
    has_flag = _joined("OR", (_has("flags", flag) for flag in flags))
    return has_flag if value is None else _joined("AND", [has_flag, _is_written(flags, value)])


def _is_written(flags: Sequence[str], value: str | None) -> str:
    """The condition that a flag is among a command's words. Only those have its value, and a wrapper's flags."""
    ending = "(?:[ =]|$)" if value is None else "[ =]?" + re.escape(value).replace(r"\*", ".*") + "(?: |$)"
    names = (re.escape(flag) if flag[2:] else f"-[A-Za-z]*{re.escape(flag[1])}" for flag in flags)
    pattern = f"(?s) (?:{'|'.join(names)}){ending}"
    return f"regexp_matches(spelled, {literal(pattern)})"


def _of_tool(written: str) -> str:
    """The condition on a tool's names. One that is not built in may be an MCP tool's alone, or its server's."""
    key = tool_key(usual_name(written))
    if known_name(written):
        return f"len([name FOR name IN tools IF tool_key(name) = {literal(key)}]) > 0"
    whole = re.escape(key).replace(r"\*", ".*")
    words = r"[ _.-]*".join(re.escape(word) for word in re.split(r"[ _.-]+", written.lower().removeprefix("mcp__")))
    pattern = f"(?:^|_){words.replace(re.escape('*'), '.*')}$|^(?:mcp__)?{words}_"
    return (
        f"len([name FOR name IN tools IF regexp_full_match(tool_key(name), {literal(whole)}) "
        f"OR regexp_matches(name, {literal(pattern)})]) > 0"
    )


def _of_argument(name: str, values: Sequence[str]) -> str:
    patterns = [each for each in values if name == "*" or _REGEX_SIGN.search(each)]
    tests = [f"value IN {texts(values)}"] + ([f"regexp_matches(value, {any_pattern(patterns)})"] if patterns else [])
    found = f"[value FOR value IN argument_texts(args, {literal(tool_key(name))}) IF {' OR '.join(tests)}]"
    return f"if(tools IS NULL, NULL, len({found}) > 0)"
