"""A policy's matchers in words: for its messages, and as a user would ask for such a step."""

import re
from collections.abc import Iterator, Sequence

from evaluators.policies.conditions import command_condition, texts
from tracestore.cases.policy import StepMatcher
from tracestore.config.tools import usual_name

# Words of commands and tools that a user could say of anything.
_EMPTY_WORDS = {"run", "exec", "create", "new", "get", "set", "add", "dev", "up", "all", "mcp", "origin", "py", "sh"}
_DELETING = {"rm", "rmdir", "rmi", "unlink", "remove", "uninstall", "prune", "drop", "destroy", "clean"}
_OTHER_WORDS = {"task": ["subagent", "agent", "delegate"], "webfetch": ["fetch"], "websearch": ["search", "web"]}


def described(matchers: Sequence[StepMatcher]) -> str:
    """Such as `run of pytest or just test`."""
    return " or ".join(map(_described, matchers))


def _described(matcher: StepMatcher) -> str:
    keys = {
        "run of": matcher.command,
        "call to": matcher.tool,
        "use of the skill": matcher.skill,
        "change to": matcher.change,
        "read of": matcher.read,
        "reply that matches": matcher.says,
    }
    words = " with a ".join(f"{noun} {' or '.join(values)}" for noun, values in keys.items() if values)
    words += f" in {' or '.join(matcher.folder)}" if matcher.folder else ""
    words += f" that adds {' or '.join(matcher.adds)}" if matcher.adds else ""
    words += " with such arguments" if matcher.args else ""
    words = words.strip() if any(keys.values()) else f"step {words.strip()}"
    return words + (f" (except a {described(matcher.exceptions)})" if matcher.exceptions else "")


def spoken_names(matchers: Sequence[StepMatcher]) -> str:
    """An SQL list of the words by which a user would ask for a matching step, apart from its file's name."""
    lists = [
        f"if({command_condition(command)}, {_of_command(command)}, [])".replace("\n", "\n    ")
        for matcher in matchers
        for command in matcher.command
    ]
    own = [word for each in matchers for name in (*each.tool, *each.skill) for word in _of_tool(name)]
    return "list_concat(\n    " + ",\n    ".join([*lists, f"{texts(own)}::VARCHAR[]"]) + "\n)"


def _of_command(command: str) -> str:
    """A command's most telling word. To ask for a push is not to ask for `git push --force`."""
    from tracestore.shell.spellings import spellings_of

    own = spellings_of(command)[0]
    program, *words = (*own.head, *own.operands)
    flags = [flag for flags, _ in own.options for flag in flags if flag.startswith("--") and program == "git"]
    for word in (*flags, *reversed(words), program):
        if found := list(_telling(word)):
            # A program alone stands for each of its subcommands.
            return texts(found) + " || operands[:1]" * (word == program and not words)
    return texts([*words, program])


def _of_tool(name: str) -> Iterator[str]:
    last = usual_name(name).rpartition("__")[2].rpartition(":")[2]
    yield from (*_telling(last), *_OTHER_WORDS.get(last, ()))


def _telling(word: str) -> Iterator[str]:
    for part in re.findall(r"[a-z][a-z\d]+", word.lower()):
        if part not in _EMPTY_WORDS and part != "no":
            yield "delete" if part in _DELETING else part
