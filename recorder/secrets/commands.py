"""Secrets in command lines, under options that do not say so. `--password` and its like are named values.

A command may stand anywhere, as in a script, a log or a list of words, so it is matched and not parsed.
"""

import re
from collections.abc import Iterator

from recorder.secrets.finder import Find, Finder
from recorder.secrets.places import SecretPlace, finder_of

_SPACE = r"""(?:(?:[ \t]|\\\r?\n){1,80}|["'],\s{0,80})"""  # between words, on a line or in a list
_JOINED = rf"(?:{_SPACE}|=)?"
_LOGIN = r"""["']?[^\s:"']{0,100}:([^\s"']{1,300})"""
_THEN = r"""[\\"', \n]+"""

# Each program, and the option that its password follows.
_OPTIONS = {
    r"mysql(?:dump|admin|sh|import)?|mariadb(?:-dump)?|7za?|unrar": r"""-p(?![\s,]|["'][,\]]|assword|rotocol)""",
    r"curl": rf"(?:-[a-zA-Z]{{0,4}}[uU]|--(?:proxy-)?user){_JOINED}{_LOGIN}",
    r"redis-cli|valkey-cli": rf"-a{_SPACE}",
    rf"(?:docker|podman|buildah|skopeo|oras|registry|oc|az|cf){_THEN}login": rf"-p{_JOINED}",
    r"mongo(?:sh|dump|restore|export|import)?|twine": rf"-p{_SPACE}",
    r"sqlcmd|bcp|mosquitto_[ps]ub|ipmitool|unzip": rf"-P{_SPACE}",
    r"ldap(?:search|add|modify|delete|whoami)|add-(?:generic|internet)-password": rf"-w{_SPACE}",
    r"openssl": rf"(?:-k{_SPACE}|pass:)",
    r"smbclient": rf"""-U{_JOINED}["']?[^\s%]{{1,100}}%""",
    rf"secrets?{_THEN}set": rf"(?:-b|--body|--value)(?:{_SPACE}|=)",
    r"put-parameter": rf"--value(?:{_SPACE}|=)",
    r"secretsmanager": rf"""--secret-string(?:{_SPACE}|=)(?!["']?\{{)""",
}
_PLACES = [SecretPlace("", rf"""(?<=[\s"']){option}(?!["']?-)""") for option in _OPTIONS.values()]
_PROGRAM = re.compile(rf"""\b(?:{"|".join(f"({program})" for program in _OPTIONS)})(?=[ \t"'])""", re.ASCII)
_REST = re.compile(r"(?:(?!&&|[;|] )(?:[^\n]|(?<=[\\,])\n)){0,1000}")


def _find(text: str) -> Iterator[Find]:
    searched = [0] * len(_PLACES)  # how far, for each program
    for program in _PROGRAM.finditer(text):
        number, start = (program.lastindex or 0) - 1, program.end()
        if start >= searched[number] and (rest := _REST.match(text, start)):
            searched[number] = rest.end()
            for find in _PLACES[number].find(rest[0]):
                yield find._replace(start=start + find.start, end=start + find.end)


OPTIONS = Finder(rf"""(?:{"|".join(_OPTIONS)})(?:[ \t]|\\*["'],)""", _find)

_READER = r"--password-stdin|--with-token|sudo -S|secret (?:set|put|create)|--passphrase-fd"
_READER_HINT = _READER.replace("--", "")
_WORD = r"""(?:"[^"\n]{1,300}"|'[^'\n]{1,300}'|[^\s|"']{1,300})"""

# Where a secret is known by its position, or by the program that is given it to read.
OPERANDS = finder_of(
    SecretPlace("SecureString ", r"""ConvertTo-SecureString (?:-String )?(?=["'])"""),
    SecretPlace("sshpass", rf"""sshpass{_SPACE}["']?-p{_JOINED}"""),
    SecretPlace(r"zip -\w*[rP ]", rf"zip (?:-\w{{1,4}} ){{0,3}}-\w{{0,3}}P{_SPACE}"),
    SecretPlace(r"(?:https?|xh) -", rf"\b(?:https?|xh) (?:-a|--auth){_JOINED}{_LOGIN}"),
    SecretPlace(
        "htpasswd -",
        rf"htpasswd(?: -\w{{1,4}}){{0,3}}? -\w{{0,3}}b\w{{0,3}}(?: {_WORD}){{1,4}}? (?={_WORD} ?(?:[\n;&|>)\x22']|\Z))",
    ),
    SecretPlace("vault login", r"vault login (?![-\w]{0,20}=|-)"),
    SecretPlace("rabbitmqctl", r"rabbitmqctl (?:add_user|change_password) \S{1,100} "),
    SecretPlace("chpasswd", rf"""echo {_LOGIN}["']? ?\| ?(?:sudo )?chpasswd"""),
    SecretPlace(
        _READER_HINT, rf"""(?:echo(?: -n)?|printf(?: ["']%s\s?["'])?) (?={_WORD} ?\|[^\n|]{{0,200}}(?:{_READER}))"""
    ),
    SecretPlace(_READER_HINT, rf"(?:{_READER})[^\n|<]{{0,200}}<<< ?"),
)
