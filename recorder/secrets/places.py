"""Places that hold a secret without naming it: in addresses and headers, in SQL and in files of settings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from recorder.secrets.finder import LINE_PREFIX, Find, Finder
from recorder.secrets.literals import secret_at
from recorder.secrets.names import Role
from recorder.secrets.values import Form, is_secret
from recorder.secrets.words import NOISE


class SecretPlace(NamedTuple):
    """A place of a secret. `pattern` has the secret as its group, or else ends where it begins."""

    hint: str
    pattern: str
    role: Role = Role.PASSWORD
    kind: str = "secret"
    form: Form = Form.DATA

    def find(self, text: str) -> Iterator[Find]:
        name = "password" if (self.role, self.kind) == (Role.PASSWORD, "secret") else ""
        done = 0
        for found in re.finditer(self.pattern, text, re.ASCII):
            if found.re.groups:
                if is_secret(self.role, found[1], self.form):
                    yield Find(*found.span(1), self.kind, name)
            elif found.end() > done:
                for find in secret_at(text, found.end(), self.role, name, self.form, kind=self.kind):
                    done = find.end
                    yield find


def finder_of(*places: SecretPlace) -> Finder:
    hint = "|".join(dict.fromkeys(place.hint for place in places))
    return Finder(hint, lambda text: (find for place in places for find in place.find(text)))


_LOGIN_HINT = r"""/\\*/[^\s/"'<>]*(?:@|:[^\s"'<>]*@)"""
_WEBHOOK = (
    r"hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/webhooks/"
    r"|webhook\.office\.com/webhookb2/|outlook\.office\.com/webhook/|hooks\.zapier\.com/hooks/catch/"
)
_SIGNED = r"(?:[Xx]-(?:[Aa]mz|[Gg]oog)-)?[Ss]ignature|sig|hmac|key|code|jwt"

ADDRESSES = finder_of(
    SecretPlace(
        _LOGIN_HINT,
        r"""://[^\s/:"'<>]{0,100}:(?!\d{1,5}[/?])([^\s/"'<>]{1,300}|[^\s@"'<>]{1,100})@[A-Za-z0-9\[$<{]""",
        kind="password",
    ),
    SecretPlace(_LOGIN_HINT, r"://([\w-]{20,300})(?::|:x-oauth-basic)?@", Role.KEY, "password"),
    SecretPlace(r"tcp\(", r""":(?<=\w:)([^\s"':]{1,100})@tcp\(""", kind="password"),
    SecretPlace(r"[Bb]earer [\w.~+/=-]{8}", r"earer (?<=[Bb]earer )([\w.~+/=-]{20,})", Role.CREDENTIAL, "bearer"),
    SecretPlace(
        r"hooks\.(?:slack|zapier)\.|discord(?:app)?\.com|office\.com",
        rf"(?:{_WEBHOOK})([\w/@-]{{12,}})",
        Role.KEY,
        "webhook",
    ),
    SecretPlace(
        rf"(?:{_SIGNED})(?:=|\\+u003[dD])[\w%+/\\.~-]*(?:{NOISE})",
        rf"[?&;](?:{_SIGNED})=([\w%+/=.~-]{{16,}})",
        Role.KEY,
        "signature",
    ),
)

_NETRC_BREAK = rf"(?:[ \t]{{1,40}}|\r?\n{LINE_PREFIX}[ \t]{{0,40}})"
_REDIS_AND_LDAP = "requirepass|masterauth|rootpw|bindpw"

FILES = finder_of(
    SecretPlace(
        r"""(?i:identified (?:by \\*["']|with ))|IDENTIFIED BY""",
        r"""(?i:identified (?:with \w{1,40} )?by (?=["']))|IDENTIFIED BY (?![A-Z]+ )""",
    ),
    SecretPlace(
        r"""(?:auth ?= ?|(?:HTTP)?(?:Basic|Digest)Auth)\(\\*["']""",
        r"""(?:auth ?= ?|(?:Basic|Digest)Auth)\(["'][^"'\n]{0,100}["'], ?(?=["'])""",
    ),
    SecretPlace(
        r"(?i:password \\*')",
        r"(?i)\b(?:with|encrypted|login|superuser|createdb|(?:user|role) \S{1,64}) password (?=')",
    ),
    SecretPlace(
        r"(?:machine \S*\.\S+|login \S+)[\s\d:|→+-]+password",
        rf"\b(?:machine \S{{1,200}}|default(?=\s{{1,40}}login))(?:{_NETRC_BREAK}login \S{{1,200}})?"
        rf"{_NETRC_BREAK}password[ \t]+",
    ),
    SecretPlace(
        _REDIS_AND_LDAP, rf"\b(?:{_REDIS_AND_LDAP})[ \t]+(?!\S{{1,80}}(?: [a-z]{{1,20}}){{2}})", form=Form.SETTING
    ),
    # .pgpass: host, port, database, user and password
    SecretPlace(
        r"(?:[56]4\d\d|6543|\*):[\w*-]+:[\w*.@-]+:",
        r"""(?m):(?:[56]4\d\d|6543|\*):(?:[A-Za-z_][\w-]{0,63}|\*):[\w*.@-]{1,64}:([^\s"']{1,200})(?=["']|\r?$)""",
    ),
    SecretPlace(rf"session=[\w%+/=.-]*(?:{NOISE})", r"_session=([\w%+/=.-]{24,})", Role.KEY, "cookie"),
    # The cookies of a browser, and of curl
    SecretPlace(r'domain\\*":', r'"value": ?"([^"\s]{16,4000})",\s{0,80}"domain"', Role.KEY, "cookie"),
    SecretPlace(r"(?:TRUE|FALSE)(?:\t|\\+t)\d", r"\t(?:TRUE|FALSE)\t\d{1,12}\t\S{1,100}\t(\S+)", Role.KEY, "cookie"),
)
