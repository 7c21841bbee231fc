"""PowerShell's cmdlets, read as the Unix programs that do the same, so that rules need know only those."""

from collections.abc import Sequence

_PROGRAMS = {
    cmdlet: program
    for program, cmdlets in {
        "cat": "get-content out-string",
        "cd": "set-location push-location",
        "cp": "copy-item",
        "cut": "select-object format-table format-list",
        "echo": "write-output write-host",
        "grep": "select-string findstr where-object",
        "ls": "get-childitem get-item test-path resolve-path",
        "mv": "move-item",
        "popd": "pop-location",
        "pwd": "get-location",
        "rm": "remove-item",
        "sleep": "start-sleep",
        "sort": "sort-object",
        "wc": "measure-object",
        "which": "get-command",
    }.items()
    for cmdlet in cmdlets.split()
}
_FLAGS = {"-recurse": "-r", "-force": "-f", "-whatif": "--dry-run"}
_BEFORE_OPERANDS = frozenset({"-path", "-literalpath", "-destination", "-pattern", "-seconds"})
_VALUED = frozenset(
    {"-erroraction", "-ea", "-encoding", "-filter", "-include", "-exclude", "-context", "-depth", "-expandproperty"}
    | {"-first", "-last", "-skip", "-head", "-tail", "-totalcount", "-index"}
)


def as_unix(words: Sequence[str]) -> Sequence[str]:
    """The Unix spelling of a command that is a known cmdlet. Any other is left as it is."""
    program = _PROGRAMS.get(words[0].lower())
    if not program:
        return words
    spelled, rest = [program], iter(words[1:])
    for word in rest:
        name = word.lower()
        if name in _VALUED:
            spelled.append(f"-{name}={next(rest, '')}")
        elif not name.startswith("-"):
            spelled.append(word.removesuffix(","))
        elif name not in _BEFORE_OPERANDS:
            spelled.append(_FLAGS.get(name, f"-{name}"))
    # With a filter it descends to what matches, and leaves the folders.
    is_filtered = any(word.startswith(("--filter=", "--include=")) for word in spelled)
    return [word for word in spelled if not (is_filtered and word == "-r")]
