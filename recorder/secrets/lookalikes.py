"""What stands where a secret could, and is none: placeholders, addresses, code, and texts for people."""

import re

from recorder.secrets.words import NOISE, TERM, has_number, is_random, words_of

_DOCUMENTED = re.compile(r"EXAMPLE(?:KEY)?$|SflKxwRJSMeKKF2Q")  # AWS's and jwt.io's
_BLANK = re.compile(r"(?i)x{8}|\*{3}|•{3}|\.\.\.|…|(?:^|[_-])(?:your|here$)")
_PLACEHOLDER = re.compile(
    r"""(?i:[\W_]*|x+|true|false|null|none|nil|undefined|required|optional|unset|empty|hidden|redacted|todo|string\?)
    | <.*> | \[[A-Za-z _-]*\] | \([A-Za-z _-]*\) | __\w+__ | \$\d+ | %\w+% | %[-#+\d.]*[a-z] | @\w+@
    | env\(\w+\) | (?:env:|os\.environ/)[A-Z_][A-Z0-9_]* | AWS4-HMAC-SHA256
    """,
    re.VERBOSE,
)
_ADDRESS = re.compile(
    r"[a-z][a-z0-9+]*://|arn:|(?:~|\.\.?|/[a-z._-]+|/Users|/Volumes)/|[A-Z]:[\\/]"
    r"|.*\.(?:pem|key|json|txt|ya?ml|p8|p12|crt|pub|[jt]sx?|py|go|md)$"
)
_PATTERN = re.compile(
    r"0-9a-[fz]|a-zA-Z|\(\?(?:[:=!][.(\[\\]|P<|i\))|\[(?:a-z|A-Z|0-9)|\[\^.{1,9}\][*+]|\\[dswSb][+*{]|\(\.[*+]\??\)"
)
_PATH_OR_VERSION = re.compile(r".*/.*[a-z]|/|[\^~<>=v ]*\d+\.[\dx*]+(?:$|[.\s+-])|workspace:|\d{4}-\d\d-\d\d")
_PUBLIC = re.compile(r"ssh-(?:rsa|ed25519)|AAAA[BCE]|MI[IG]|MFkw|MCow|age1|sha(?:1|256|512)[:-]|SHA256:|pk_|0x.{40}$")


def is_example(value: str) -> bool:
    """Whether `value` is from a provider's documentation, or has a part left blank."""
    return bool(_DOCUMENTED.search(value) or _BLANK.search(value))


def is_stand_in(value: str) -> bool:
    """Whether `value` is an example, a placeholder, where a secret is kept, or a pattern of secrets."""
    return is_example(value) or bool(_PLACEHOLDER.fullmatch(value) or _ADDRESS.match(value) or _PATTERN.search(value))


def is_path_or_version(value: str) -> bool:
    return bool(_PATH_OR_VERSION.match(value))


def is_public_or_id(value: str) -> bool:
    """Whether `value` is a public key, a digest, or words with an id among them, as in `build-linux-9f8e7d6c`."""
    parts = re.split(r"[-_/:.]", value)
    words = sum(len(part) >= 4 and part.isalpha() and part.islower() and not is_random(part) for part in parts)
    return words >= 2 or bool(_PUBLIC.match(value))


_REFERENCE = re.compile(r"[$#]?\{[^}]*\}+|[$%]\([^)]*\)|<%.*%>|`[^`]*`|^(?:\$[({]|\{\{|<).*")
_VARIABLE = re.compile(r"\$[A-Za-z_][\w:]*")
_OWN_DOLLARS = re.compile(r"\w\$\$|^\$(?:2|argon)")  # as in `Pa$$word`, and in the hash of a password
_IDENTIFIER = re.compile(r"[-*&!$@:]{0,2}[A-Za-z_$][\w$]*(?:(?:[?!]?\.|->|::)[A-Za-z_$#][\w$]*)*[?!]?")
_CALL = re.compile(rf"(?:{_IDENTIFIER.pattern})?(?:\?\.)?[(\[{{<]")
_NAME_OF_A_SECRET = re.compile(
    r"(?:[a-z\d](?:Token|Secret|Key|Password)|_(?i:token|secret|key|password))(?:[A-Z][a-z]+)?$"
)


def is_template(value: str) -> bool:
    """Whether `value` refers to a variable or a command, and has nothing random besides."""
    rest = _VARIABLE.sub(lambda name: name[0] if is_random(name[0]) else "", _REFERENCE.sub("", value))
    return rest != value and not _OWN_DOLLARS.search(value) and not is_random(rest)


def is_identifier(value: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(value))


def is_expression(value: str) -> bool:
    """Whether a bare value is surely code: a call, an attribute, or a variable that is named for a secret."""
    if call := _CALL.match(value):
        return not re.search(r"\d[a-z]", TERM.sub("", call[0])) or value.endswith(")")
    first = value.partition(",")[0]
    if not is_identifier(first):
        return False
    if "." in first or first != value:
        return not is_random(max(first.split("."), key=len))
    return bool(_NAME_OF_A_SECRET.search(value)) and not _CHOSEN.fullmatch(value)


_MENTION = re.compile(
    r"(?i)passw|passphrase|secret|token|apikey|credential|(?<![a-z])(?:passe?|pwd?|key)(?![a-z])|(?-i:Key|Pw)"
    r"|kennwort|senha|wachtwoord|parola|salasana|[hg]eslo|adgangskode|passord|lozinka|clave|sandi"
)
_CHOSEN = re.compile(
    r"(?!(?:new|old|my|the|db|user)?pass(?:word|phrase)$)[a-z]{10,}|(?:My|Top|Very)?(?:Super|Secret)[A-Za-z]{8,}"
)
_SENTENCE = re.compile(
    r"^[A-Z]\S* [^A-Z]|[.:?!]$|(?i:\b(?:the|an?|is|are|to|of|must|not|be|and|or|for|at|in|de|la|le)\b)"
)
_WORD_OF_CODE = re.compile(
    r"str(?:ing)?|text|bytes?|char|varchar|bool(?:ean)?|int|number|any|unknown|never|object|array|buffer|type|union"
    r"|field|input|control|value|val|data|hash(?:ed)?|encrypted|plain(?:text)?|raw|config|env|args?|argument|param"
    r"|option|flag|prompt|self|this|new|old|current|get|await|async|function|lambda|not|with|from|instead|when|stdin"
    r"|schema|form|user|auth|error|result|name|candidate|expected|given|stored|yield|return|typeof|then|that|only"
    r"|line|dbname|bcrypt|scrypt|incorrect|invalid|mismatch|wrong|missing|changed|updated"
)


def is_of_code(value: str) -> bool:
    """Whether `value` has the words of a type or a variable."""
    return _is_mention(value) or any(map(_WORD_OF_CODE.fullmatch, words_of(value)[-1:]))


def is_label(value: str) -> bool:
    """Whether words under the name of a password are a text for people, or the name of a field."""
    if " " in value.strip():
        is_sentence = _SENTENCE.search(value) or _is_mention(value)
        return not value.isascii() or bool(is_sentence and not re.search(NOISE, value))
    if has_number(value) or re.search(r"[!@#$%^&*+=]", value.rstrip("*")):
        return False
    return _is_mention(value) or not value.isascii() or bool(_WORD_OF_CODE.fullmatch(value.lower()))


def _is_mention(value: str) -> bool:
    """Whether `value` names a secret, as `db_password` does and `supersecretpassword` does not."""
    return bool(_MENTION.search(value)) and not _CHOSEN.fullmatch(value)
