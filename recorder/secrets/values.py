"""The one judgement of whether a value is a secret, given its role and the way it is written."""

import re
from enum import Enum, auto

from recorder.secrets.marks import MARK
from recorder.secrets.names import Role
from recorder.secrets.words import TERM, decoded, is_patterned, is_random, is_scrambled, is_uuid, spoken_share, words_of

SHORTEST_KEY = 16  # `ollama` and `test-key` are also ordinary words
_ENOUGH = 300  # characters to judge by
NOISE = r"[0-9][A-Za-z]|[a-z][A-Z][a-z]?[A-Z]"  # nearly every generated value has this, and few names do


class Form(Enum):
    """How a value is written, which decides what else it could be."""

    DATA = auto()  # in quotes, or where only data can stand
    SETTING = auto()  # bare, as in YAML; but a type or a variable can stand so too
    CODE = auto()  # bare, in what may be an expression
    PROSE = auto()  # merely next to the name


_DOCUMENTED = re.compile(r"EXAMPLE(?:KEY)?$|SflKxwRJSMeKKF2Q")  # AWS's and jwt.io's
_BLANK = re.compile(r"(?i)x{8}|\*{3}|•{3}|\.\.\.|…|(?:^|[_-])(?:your|here$)")
_PLACEHOLDER = re.compile(
    r"""(?i:[\W_]*|x+|true|false|null|none|nil|undefined|yes|no|off|required|optional|n/a|unset|empty|hidden|redacted|todo|string\?)
    | AWS4-HMAC-SHA256
    | <.*> | \[[A-Za-z _-]*\] | \([A-Za-z _-]*\) | __\w+__ | \$\d+ | %\w+% | %[-#+\d.]*[a-z] | @\w+@
    | env\(\w+\) | (?:env:|os\.environ/)[A-Z_][A-Z0-9_]*
    """,
    re.VERBOSE,
)
_REFERENCE = re.compile(r"(?:\$\{|#\{|\{)[^}]*\}+|[$%]\([^)]*\)|<%.*%>|`[^`]*`|^(?:\$[({]|\{\{|<).*")
_VARIABLE = re.compile(r"\$[A-Za-z_][\w:]*")
_ADDRESS = re.compile(
    r"[a-z][a-z0-9+]*://|arn:|(?:~|\.\.?)/|[A-Z]:[\\/]|.*\.(?:pem|key|json|txt|ya?ml|p8|p12|crt|pub|[jt]sx?|py|go|md)$"
)
_PATH_OR_VERSION = re.compile(r".*/.*[a-z]|/|[\^~<>=v ]*\d+\.[\dx*]+(?:$|[.\s+-])|workspace:|\d{4}-\d\d-\d\d")
_PATTERN = re.compile(
    r"0-9a-[fz]|a-zA-Z|\(\?(?:[:=!][.(\[\\]|P<|i\))|\[(?:a-z|A-Z|0-9)|\[\^.{1,9}\][*+]|\\[dswSb][+*{]|\(\.[*+]\??\)"
)
_PUBLIC = re.compile(r"ssh-(?:rsa|ed25519)|AAAA[BCE]|MI[IG]|MFkw|MCow|age1|sha(?:1|256|512)[:-]|SHA256:|pk_|0x.{40}$")
_LONG_AND_MIXED = re.compile(r"(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9+/]{32,}=*")
_IDENTIFIER = re.compile(r"[-*&!$@:]{0,2}[A-Za-z_$][\w$]*(?:(?:[?!]?\.|->|::)[A-Za-z_$#][\w$]*)*[?!]?")
_CALL = re.compile(rf"(?:{_IDENTIFIER.pattern})?(?:\?\.)?[(\[{{<]")
_NAME_OF_A_SECRET = re.compile(
    r"(?:[a-z\d](?:Token|Secret|Key|Password)|_(?i:token|secret|key|password))(?:[A-Z][a-z]+)?$"
)
_NUMBERED = re.compile(r"[A-Za-z_.]+\d")
_MENTION = re.compile(
    r"(?i)passw|passphrase|secret|token|key|credential|(?:^|[^a-z])(?:passe?|pwd?)(?![a-z])"
    r"|kennwort|senha|wachtwoord|parola|salasana|[hg]eslo|adgangskode|passord|lozinka|clave|sandi"
)
_RUN_TOGETHER = re.compile(r"(?!(?:new|old|my|the|db|user)?password$)[a-z]{10,}")
_SENTENCE = re.compile(
    r"^[A-Z]\S* [^A-Z]|[.:?!]$|(?i:\b(?:the|an?|is|are|to|of|must|not|be|and|or|for|at|in|de|la|le)\b)"
)
_DUMMY_WORD = re.compile(r"example|sample|dummy|fake|mock|test|placeholder|invalid|expired")
_WORD_OF_CODE = re.compile(
    r"str(?:ing)?|text|bytes?|char|varchar|bool(?:ean)?|int|number|any|unknown|never|object|array|buffer|type|union"
    r"|field|input|control|value|val|data|hash(?:ed)?|encrypted|plain(?:text)?|raw|config|env|args?|argument|param"
    r"|option|flag|prompt|self|this|new|old|current|get|await|async|function|lambda|not|with|from|instead|when|stdin"
    r"|schema|form|user|auth|error|result|name|candidate|expected|given|stored|yield|return|typeof|then|that|only"
    r"|line|dbname|bcrypt|scrypt|incorrect|invalid|mismatch|wrong|missing|changed|updated"
)
_DEFAULTS = {"elasticsearch", "rabbitmq", "postgresql", "changemeplease", "notsecret"}
_LONG_WORD = re.compile(r"[a-z]{4,11}(?:tions?|ments?|ators?|ture|ence|ance|ized|ity)")


def is_secret(role: Role, value: str, form: Form) -> bool:
    """Whether `value` is to be hidden."""
    value = value[:_ENOUGH]
    if len(value) < 4 or MARK in value or is_example(value) or _ADDRESS.match(value) or _PATTERN.search(value):
        return False
    is_spaced = any(map(str.isspace, value))
    # A generated password has brackets and dollars in it, which make it no code.
    is_jumble = form in (Form.DATA, Form.SETTING) and len(value) >= 10 and not is_spaced and is_scrambled(value)
    if _PLACEHOLDER.fullmatch(value) or (not is_jumble and _is_code(value, form)):
        return False
    if role is Role.LOOKUP:
        return bool(_LONG_AND_MIXED.fullmatch(value)) and _is_generated(value, SHORTEST_KEY)
    if form is Form.PROSE and is_uuid(value):  # more often the id of a secret
        return False
    if role is Role.KEY or form is Form.PROSE:
        return not is_spaced and _is_generated(value, 10 if role is Role.PASSWORD else SHORTEST_KEY)
    if is_random(value) and not is_spaced and value.isascii():
        return role is Role.PASSWORD or len(value) >= 8
    if _PATH_OR_VERSION.match(value) or (form is not Form.DATA and _is_name_in_code(value, role, form)):
        return False
    if role is Role.PASSWORD:
        return not _is_label(value)
    if len(value) < 8 or is_spaced or not value.isascii() or value.count(".") > 1:
        return False
    if any(map(_DUMMY_WORD.fullmatch, words_of(value))) or (value.isdecimal() and form is not Form.DATA):
        return False
    return _has_number(value) or (value.isalpha() and value.islower() and is_distinctive(value))


def is_example(value: str) -> bool:
    """Whether `value` is from a provider's documentation, or has a part left blank."""
    return bool(_DOCUMENTED.search(value) or _BLANK.search(value))


def is_distinctive(value: str) -> bool:
    """Whether `value` is no ordinary word, name or number, so that it can be hidden wherever it stands."""
    if len(value) < 8 or value.lower() in _DEFAULTS:
        return False
    if value.isdecimal():
        return not is_patterned(value)
    words = words_of(value)
    if _has_number(value) or re.search(r"[^\w .:/-]", value) or (spoken_share(value) < 0.6 and is_random(value)):
        return True
    if len(words) == 1:
        return len(value) >= 12 and not _LONG_WORD.fullmatch(words[0])
    return len(words) >= 3 and len(value) >= 16 and not _is_of_code(value)


def _is_generated(value: str, shortest: int) -> bool:
    if ":" in (plain := decoded(value) or "") and plain.isascii() and plain[0] != "{":  # a user's name and password
        return True
    if len(value) < shortest or not value.isascii() or _PUBLIC.match(value) or not re.search(NOISE, value):
        return False
    return is_random(value) and (spoken_share(value) < 0.75 or value.isalnum()) and not _is_labelled_id(value)


def _is_labelled_id(value: str) -> bool:
    """Whether `value` is words with an id among them, such as `uploads/2024/9f8e7d6c` or `build-linux-9f8e7d6c`."""
    parts = re.split(r"[-_/:.]", value)
    return sum(len(part) >= 4 and part.isalpha() and part.islower() and not is_random(part) for part in parts) >= 2


def _is_code(value: str, form: Form) -> bool:
    """Whether `value` only says how to get a secret: by a reference in a template, or if bare by an expression."""
    rest = _VARIABLE.sub(lambda name: name[0] if is_random(name[0]) else "", _REFERENCE.sub("", value))
    if rest != value and not re.search(r"\w\$\$|^\$(?:2|argon)", value) and not is_random(rest):
        return True
    if form is Form.DATA:
        return False
    if call := _CALL.match(value):
        return not re.search(r"\d[a-z]", TERM.sub("", call[0])) or value.endswith(")")
    first = value.partition(",")[0]
    if not _IDENTIFIER.fullmatch(first):
        return False
    if "." in first or first != value:
        return not is_random(max(first.split("."), key=len))
    return bool(_NAME_OF_A_SECRET.search(value))


def _is_name_in_code(value: str, role: Role, form: Form) -> bool:
    """Whether a bare value that is made of words is more likely a type or a variable than data."""
    if not _IDENTIFIER.fullmatch(value):
        return form is Form.CODE and not (_has_number(value) and len(value) >= 6)
    if "_" in value and (form is Form.CODE or not _has_number(value)):
        return True
    if _has_number(value):
        is_numbered_name = len(value) < 6 or (bool(_NUMBERED.fullmatch(value)) and _is_of_code(value))
        return is_numbered_name and (form is Form.CODE or role is not Role.PASSWORD)
    return form is Form.CODE or not value[0].isalpha() or _is_of_code(value)


def _is_of_code(value: str) -> bool:
    return _is_mention(value) or any(map(_WORD_OF_CODE.fullmatch, words_of(value)))


def _is_mention(value: str) -> bool:
    """Whether `value` names a secret, as `db_password` does and `supersecretpassword` does not."""
    return bool(_MENTION.search(value)) and not _RUN_TOGETHER.fullmatch(value)


def _is_label(value: str) -> bool:
    """Whether words under the name of a password are a text for people, or the name of a field."""
    if " " in value.strip():
        return bool(_SENTENCE.search(value)) or _is_mention(value) or not value.isascii()
    if _has_number(value) or re.search(r"[!@#$%^&*+=]", value.rstrip("*")):
        return False
    return _is_mention(value) or not value.isascii() or bool(_WORD_OF_CODE.fullmatch(value.lower()))


def _has_number(value: str) -> bool:
    return any(map(str.isdigit, TERM.sub("", value)))
