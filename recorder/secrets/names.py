"""What a name says of the value that it is given."""

import re
from enum import Enum, auto
from functools import lru_cache

from recorder.secrets.words import words_of
from tracestore.model.events import MARK


class Role(Enum):
    """What a value is there for, which decides how much it must look like a secret."""

    PASSWORD = auto()  # a person may have chosen it, so any word will do
    CREDENTIAL = auto()  # lexers have tokens too, so plain words will not do
    KEY = auto()  # most keys are not secret, so it must look generated
    LOOKUP = auto()  # it is nearly always an id or a hash, so it must look like neither


# Every name that has a role holds one of these.
STEMS = ("pass", "pw", "secret", "token", "key", "auth", "cred", "salt", "psk", "_pat")

# What may follow a name and leave its role as it is.
_VARIANTS = "prod|production|dev|staging|test|local|live|old|new|base|data|value|plain|plaintext|raw|confirmation"
_CHOSEN = "jwt|session|client|app|auth|nextauth|cookie|webhook|signing|shared"
SECRET_KEYS = "api|access|secret|private|account|signing|encryption|master|auth|subscription|shared"

_VARIANT = re.compile(f"(?:_(?:{_VARIANTS}))+$")
_ACCOUNT = (
    r"db|database|sql|pg|postgres|mysql|maria(?:db)?|mongo(?:db)?|redis|rabbit(?:mq)?|smtp|e?mail|gmail|imap|ldap|s?ftp"
    r"|ssh|vpn|wifi|proxy|user|admin|root|login|auth|default|store|key|require|master|app|bind"
)
_NEVER = r"public|pub|publishable|site|host|gpg|cache|idempotency|dedupe?|sort|foreign|partition|translation"
_STRUCTURE = (
    r"primary|object|row|hash|range|unique|lookup|index|group|map|item|node|query|route|state|lock|file|message|event"
    r"|task|issue|project|column|field|config|context|thread|shard|s|bucket|blob|parent|entity|record|resource"
)
# The first that matches the end of a name decides.
_ROLES = [
    (re.compile(f"(?:^|_)(?:{ending})$"), role)
    for ending, role in (
        (
            r"(?:page|next|continuation|cursor|pagination|sync|pad|[beu]os|unk)_?token|(?:existing|pull|tls)_secrets?",
            None,
        ),
        (r"(?:forgot|show|hide|invalid|wrong|change|reset|enter|has|is|use|no|ask|missing)_password", Role.KEY),
        (r"[a-z]*(?:passw(?:or)?d|passphrase)|pass_phrase|psk", Role.PASSWORD),
        (rf"(?:{_ACCOUNT})_?(?:pass|pwd?)|pwd|masterauth|(?:{_CHOSEN})_?secret", Role.PASSWORD),
        (rf"[a-z]*(?:secret|token)|[a-z]*(?:{SECRET_KEYS})_?key|authorization|pass|pw", Role.CREDENTIAL),
        (rf"(?:{_NEVER})_?key", None),
        (rf"(?:{_STRUCTURE})_?key|^key", Role.LOOKUP),
        (
            r"(?:[a-z]+_|app|license|priv)key|(?:api|access)_?keys|secrets|auth|credentials?|creds|salt|[a-z]+_pat",
            Role.KEY,
        ),
    )
]
_HOLDS_A_ROLE = re.compile(rf"(?:^|_)(?:passw(?:or)?d|secret|token|(?:{SECRET_KEYS})_?key)_")
# The name is of something about the secret, as in `API_KEY_ID`.
_ABOUT = re.compile(
    r"_(?:ids?|name|ur[il]|path|file|dir|hash|digest|sha|fingerprint|prefix|suffix|type|ref|arn|version|endpoint|header"
    r"|field|label|env|var|pattern|regex|re|chars|alphabet|address|at|key|count|length|preview|hint|uuid|template)$"
)


@lru_cache(maxsize=4096)
def role_of(name: str) -> Role | None:
    """The role of a value that is called `name`, or None if the name speaks of no secret."""
    if len(name) > 120 or MARK in name or not any(stem in name.lower() for stem in STEMS):
        return None
    if name in ("KEY", "--key"):
        return Role.KEY
    words = _VARIANT.sub("", "_".join(words_of(name)))
    for ending, role in _ROLES:
        if ending.search(words):
            return role
    return Role.KEY if _HOLDS_A_ROLE.search(words) and not _ABOUT.search(words) else None
