"""What is known of the files that programs change: which change none, and which of their arguments the others do."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tracestore.shell.arguments import Arguments
from tracestore.shell.programs import by_name, family


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


INTERPRETERS = _names("python node nodejs bun deno tsx ruby perl php lua Rscript")
_READERS = _names(
    ": [ [[ test true false echo printf cd pushd popd pwd read set unset export exit return break continue wait trap "
    "sleep kill pkill pgrep ps lsof type which whereis command env printenv date uname id whoami hostname seq expr "
    "ls tree find fd stat file du df readlink realpath basename dirname cat tac head tail less more nl bat wc "
    "grep egrep fgrep rg ag ack diff cmp comm sort uniq cut tr rev paste join column fold expand jq xargs strings "
    "od xxd hexdump base64 md5 md5sum shasum sha1sum sha256sum sha512sum cksum zcat zgrep zipinfo cloc uuidgen "
    "mktemp man json.tool"
)
_DOES_NOTHING = ("--version", "--help", "--dry-run")
_READING_SUBCOMMANDS = by_name(
    {
        "git": "status log show diff grep blame shortlog describe rev-parse rev-list ls-files ls-tree ls-remote "
        "cat-file show-ref for-each-ref merge-base name-rev check-ignore diff-tree count-objects version help archive "
        "fsck verify-pack",
        "go": "doc list version",
        "npm, pnpm, pip": "ls list view show why freeze",
    }
)
# These git commands change nothing when they name nothing, or with one of the words.
_LISTING = by_name(
    {
        "branch, tag": "-l --list --contains --merged --no-merged --points-at",
        "remote, reflog, notes": "show list get-url",
        "config, symbolic-ref": "-l --list --get --get-all --get-regexp",
    }
)
# The operands that each changes. Those with none are known to `effects.py`, or by their options.
_CHANGED = {
    **dict.fromkeys(_names("rm rmdir unlink rimraf trash tee touch cp mv curl wget apply_patch"), slice(0)),
    **dict.fromkeys(_names("sed awk gawk yq dd tar unzip"), slice(0)),
    **dict.fromkeys(_names("mkdir mkfifo truncate shred gzip gunzip bzip2 xz zstd sponge dos2unix ed ex"), slice(None)),
    **dict.fromkeys(_names("chmod chown chgrp"), slice(1, None)),
    **dict.fromkeys(_names("install rsync scp ditto ln"), slice(-1, None)),
    "zip": slice(1),
}
_REWRITERS = _names("black isort rustfmt patch vi vim rename venv virtualenv")
_REWRITING = ("--write", "--fix", "--in-place", "--inplace", "--remove-source-files")
_REWRITING_FLAGS = by_name(
    {"awk, gawk, yq, perl, ruby, clang-format, autopep8": "-i", "gofmt, goimports, prettier, shfmt": "-w"}
)
_OUTPUT_OPTION = re.compile(r"--?(?:o|out|output|outfile|(?:out|output|target|dest)-?(?:dir|directory|file))", re.I)
_OUTPUT_OPTIONS = by_name(
    {
        "curl": "-D -c --dump-header --cookie-jar",
        "wget": "-P --output-document --directory-prefix",
        "unzip": "-d",
        "ln, install": "-t",
        "pip": "-t --target --prefix",
        "mktemp": "-p --tmpdir",
        "find": "-fprint -fprintf -fls",
    }
)
_FOR_THE_USER = by_name({"npm, pnpm, yarn, bun": "-g --global", "pip": "--user", "git": "--global --system"})
_SED_WRITE = re.compile(r"(?m)(?:^|[/;{\d$]) *[gp]?w +(\S.*)")


def only_reads(found: Arguments) -> bool:
    """Whether a command changes nothing but its `outputs`."""
    name, rest = family(found.program), found.operands[1:]
    if name in _READERS or found.subcommand in _READING_SUBCOMMANDS.get(name, ()) or found.has(*_DOES_NOTHING):
        return True
    if name == "git" and found.subcommand in _LISTING:
        names_nothing = len(rest) <= (found.subcommand in ("config", "symbolic-ref")) and not found.has(
            "--unset", "--edit"
        )
        return names_nothing or not _LISTING[found.subcommand].isdisjoint(found.args)
    if name == "git" and found.subcommand in ("stash", "worktree"):
        return rest[:1] in (["list"], ["show"])
    return name == "gh" and {"checkout", "clone", "download", "sync", "merge"}.isdisjoint(rest[:1])


def outputs(found: Arguments) -> Iterator[str]:
    """The words that a command's options say to write to."""
    name = family(found.program)
    own = _OUTPUT_OPTIONS.get(name, frozenset())
    takes_output = name not in _READERS or name in ("sort", "tree", "base64")  # `grep -o` has no file
    apart = ((flag, word) for flag, word in pairwise(found.args) if not word.startswith("-"))
    for flag, value in (*found.options, *apart):
        if value and (flag in own or (takes_output and _OUTPUT_OPTION.fullmatch(flag))):
            yield value
    if found.has(*_FOR_THE_USER.get(name, ())) and not only_reads(found):
        yield "~"
    if name == "uniq":
        yield from found.operands[1:]


def changed_operands(found: Arguments, operands: Sequence[str]) -> Sequence[str] | None:
    """The words that a command changes, beyond what `effects.py` knows. None if it is not known what it changes."""
    name = family(found.program)
    is_rewriter = name in _REWRITERS or (found.subcommand in ("fmt", "format") and not found.has("--check"))
    if name != "sed" and (is_rewriter or found.has(*_REWRITING, *_REWRITING_FLAGS.get(name, ()))):
        return [".", *operands[name in ("awk", "gawk", "yq") :]]
    if name not in _CHANGED:
        return None
    if name == "dd":
        return [word.removeprefix("of=") for word in operands if word.startswith("of=")]
    if name == "sed":
        return _SED_WRITE.findall(found.value("-e", "--expression") or next(iter(operands), ""))
    if name == "tar":
        return _of_tar(found)
    if name == "unzip" or (name == "wget" and not found.has("-O")) or (name == "curl" and found.has("-O")):
        return [] if found.has("-l", "-p", "-d", "-P") else ["."]
    if name == "ln" and len(operands) == 1:
        return ["."]
    # Through a hard link, a later write would change the file itself.
    is_hard_link = not found.has("-s", "--symbolic") if name == "ln" else name == "cp" and found.has("-l", "--link")
    return operands if is_hard_link or (name == "install" and found.has("-d")) else operands[_CHANGED[name]]


def git_places(words: Sequence[str], found: Arguments) -> Iterator[str]:
    """The folders and files besides its own that a git command changes. `words` include git's own options."""
    spelled = " ".join([*found.variables, *words]).partition(f" {found.subcommand} ")[0]
    yield from re.findall(r"(?:--git-dir|--work-tree|GIT_DIR|GIT_WORK_TREE)[= ](\S+)", spelled)
    rest = found.operands[1:]
    match found.subcommand:
        case "clone":
            yield from rest[1:]
        case "init":
            yield from rest
        case "worktree" | "bundle":
            yield from rest[1:2]
        case "config" if found.has("-f", "--file"):
            yield found.value("--file") or next(iter(rest), ".")


def _of_tar(found: Arguments) -> list[str]:
    # Its first word can be its flags, without a dash.
    bare = found.args[0] if found.args and found.args[0].isalpha() else ""
    if "x" in bare or found.has("-x", "--extract"):
        return [found.value("-C", "--directory") or "."]
    if {"c", "r", "u"} & set(bare) or found.has("-c", "-r", "-u", "--create", "--append"):
        return found.operands[1:2] if "f" in bare else [found.value("-f", "--file") or "."]
    return []
