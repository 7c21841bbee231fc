"""A command as a person names it, such as `npm install -g`, and the other ways in which that is spelled."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tracestore.shell import writers
from tracestore.shell.parser import parse
from tracestore.shell.programs import SHELLS, WITH_SUBCOMMANDS, WRAPPERS, by_name, family

Words = tuple[str, ...]

# The beginnings of commands that mean the same.
_ALIASES = [
    [tuple(each.split()) for each in group.split("|")]
    for group in re.split(
        r",\s+",
        """npm install|npm i|npm add, npm uninstall|npm remove|npm rm|npm un, npm test|npm t|npm run test,
        npm start|npm run start, npm run|npm run-script, npx|npm exec, pnpm install|pnpm i, pnpm test|pnpm t,
        pnpm remove|pnpm rm|pnpm uninstall, pnpx|pnpm dlx, bun install|bun i, bun add|bun a, bun remove|bun rm,
        bunx|bun x, pytest|py.test, mise run|mise r, cargo build|cargo b, cargo test|cargo t, cargo check|cargo c,
        cargo run|cargo r, cargo remove|cargo rm, docker compose|docker-compose, docker rm|docker container rm,
        docker rmi|docker image rm, apt|apt-get, gradle|gradlew, mvn|mvnw, make|gmake, gh pr create|gh pr new,
        grep|egrep|fgrep""",
    )
]
_SAME_FLAGS = by_name(
    {
        "rm, cp, grep": "-r|-R|--recursive -f|--force",
        "chmod, chown": "-R|--recursive",
        "sed": "-i|--in-place",
        "curl": "-k|--insecure -X|--request -d|--data",
        "git": "-f|--force",
        "git add": "-A|--all -u|--update",
        "git commit": "-n|--no-verify -a|--all -m|--message -s|--signoff -S|--gpg-sign",
        "git push": "-d|--delete -u|--set-upstream",
        "git branch, git tag": "-d|--delete",
        "git rebase": "-i|--interactive",
        "npm, pnpm, yarn, bun": "-g|--global -D|--save-dev|--dev -f|--force",
        "pip": "-U|--upgrade -e|--editable -r|--requirement",
        "pytest": "-x|--exitfirst",
        "docker, podman": "-v|--volumes|--volume -a|--all",
        "kubectl, helm": "-n|--namespace -A|--all-namespaces",
        "gh": "-X|--method -R|--repo -d|--draft",
    }
)
# These run a script or a project's program with or without `run`, unless it has the name of a command of their own.
_OPTIONAL_RUN = by_name(
    {
        "pnpm, yarn": "install add remove rm ls link patch env publish pack deploy",
        "bun": "install add remove rm link patch publish test build",
        "mise": "install fmt generate ls env set watch",
    }
)
_TASK_RUNNERS = {"make", "just", "task", "rake", "mvn", "mvnw", "gradle", "gradlew", "turbo"}  # of several tasks a line
_WITH_SCRIPTS = {*_TASK_RUNNERS, "pnpm", "yarn", "bun", "mise", "rails"}
_TWO_SUBCOMMANDS = re.compile(r"(gh|glab|aws|az) \S+|\S+ (run|run-script|pip|compose|stash|worktree|remote|tool)")
_SCRIPT_RUNNERS = (*sorted(SHELLS), "source", ".", "python", "node", "bun", "tsx", "ruby", "perl")
_SCRIPT = re.compile(r".+\.(sh|bash|py|[cm]?js|ts|rb|pl)")


@dataclass(frozen=True)
class Spelling:
    """What a simple command must have, to be the one that was named. In a word, `*` is any text.

    `head` are the program and its first operands, in order, and `operands` may stand anywhere after them. Each of the
    `options` is a flag's synonyms, with the value that it must have. `wrapper_flags` belong to the `wrappers`.
    """

    head: Words
    operands: Words = ()
    options: tuple[tuple[Words, str | None], ...] = ()
    wrappers: Words = ()
    wrapper_flags: Words = ()
    variables: Words = ()
    only_reads: bool = False

    @property
    def as_wrapper(self) -> str | None:
        """Its name among another command's `wrappers`, if it can be one: `uv *` for `uv`."""
        name = " ".join((*self.head, *self.operands))
        if name == "python":  # any other flag on the line is the module's
            return "python -m" if all(flags == ("-m",) for flags, _ in self.options) else None
        if any(each.startswith(f"{name} ") for each in WRAPPERS):
            return f"{name} *"
        return name if name in WRAPPERS or name in (*SHELLS, "find", "eval") else None


def spellings_of(command: str) -> list[Spelling]:
    """The spellings of `command`, its own first. It raises `ValueError` if that is not one simple command."""
    steps = parse(command)
    if len(steps) != 1 or steps[0].command.redirects or re.search(r"[|;&<>]", re.sub(r"'.*'|\".*\"", "", command)):
        raise ValueError(f"'{command}' is not one command. Name a program, its subcommands and flags; list several")
    found, written = steps[0].arguments, steps[0].command.args
    if re.search(r"^\^|\\[bsw]|\.[*+]\S|\$$|,\s|^\(", command):
        raise ValueError(f"'{command}' is read as a command, not as a pattern. Use a list for several, and * for any")
    # Claude Code's permissions are written `Bash(pip install:*)`.
    is_permission = f"{found.subcommand or found.program}".endswith(":*") and found.program not in _WITH_SCRIPTS
    if is_permission or re.search(r"^[-$]|^\w+\(|\$\{?\w| (\.\.\.|…)$", command.strip()):
        raise ValueError(f"no command is spelled '{command}'. Name only its start, as in `pip install`")
    name, words = family(found.program), (family(found.program), *found.operands)
    groups = [each.split("|") for key in (name, f"{name} {found.subcommand}") for each in _SAME_FLAGS.get(key, ())]
    own = Spelling(
        (),
        options=tuple((tuple(next((g for g in groups if flag in g), [flag])), value) for flag, value in found.options),
        wrappers=tuple(found.wrappers),
        wrapper_flags=tuple(
            word for word in written[: len(written) - len(found.args)] if re.fullmatch(r"(?!-m$)--?\w[\w-]*", word)
        ),
        variables=tuple(found.variables),
        only_reads=writers.only_reads(found),
    )
    spellings = [_placed(own, each) for each in dict.fromkeys([words, *_aliases(words)])]
    if words[:2] == ("git", "push") and found.has("-f", "--force"):  # as in `git push origin +main`
        others = tuple(option for option in own.options if "-f" not in option[0])
        spellings.append(replace(spellings[0], operands=(*spellings[0].operands, "+*"), options=others))
    if words[:2] == ("git", "push") and words[2:]:  # as in `git push origin HEAD:main`
        spellings.append(replace(spellings[0], operands=(*words[2:-1], f"*:{words[-1]}")))
    return spellings


def _aliases(words: Words) -> Iterator[Words]:
    for group in _ALIASES:
        for start in (start for start in group if words[: len(start)] == start):
            yield from (other + words[len(start) :] for other in group)
    program, *rest = words
    task = rest[1:] if rest[:1] == ["run"] else rest
    if program in _OPTIONAL_RUN and task and task[0] not in _OPTIONAL_RUN[program]:
        yield from ((program, *task), (program, "run", *task))
    if program in ("eslint", "prettier", "tsc", "jest", "vitest", "playwright", "prisma", "biome", "next", "turbo"):
        yield from ((runner, *words) for runner in ("pnpm", "yarn", "bun"))
    if program in _SCRIPT_RUNNERS and rest and _SCRIPT.fullmatch(rest[0]):
        yield (rest[0].rpartition("/")[2], *rest[1:])
    if _SCRIPT.fullmatch(program):
        yield from ((runner, *words) for runner in _SCRIPT_RUNNERS)


def _placed(spelling: Spelling, words: Words) -> Spelling:
    """`spelling` with these words. Those that are subcommands, or name a script, must come first."""
    program = words[0]
    leads = program in WITH_SUBCOMMANDS - _TASK_RUNNERS or program in _SCRIPT_RUNNERS
    length = 1 + leads + bool(leads and _TWO_SUBCOMMANDS.fullmatch(" ".join(words[:2])))
    return replace(spelling, head=words[:length], operands=words[length:])
