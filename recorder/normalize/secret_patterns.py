"""The patterns of secrets. Each is valid both for RE2, which scans, and for `re`, which replaces."""

import re
from collections.abc import Iterator

MARK = "[REDACTED:"
MARKS = re.compile(r"(\[REDACTED:[a-z-]+\])")
SHORTEST_KEY = 16  # `ollama` and `test-key` are also ordinary words

_PRIVATE_KEY = r"-----{} [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----"
# A line break, real or escaped, and the line number or diff mark that a tool puts after it.
_BREAK = r"(?:\s|\\[rn])+(?:[0-9]+[:|\t→]\s*)?"
# The start of a word, also straight after an escaped line break, a colour code or a URL's escape.
_START = r"(?:\b|\\[nrt]|\[[0-9;]*m|%[0-9A-F]{2})"

# Where a pattern has a group, only the group is secret.
SHAPES = {
    "private-key": _PRIVATE_KEY.format("BEGIN")
    # Whole; else cut short, as in a preview. A header with no key material after it is just code.
    + r"(?:(?:[^-]|-[^-]){0,200}?[A-Za-z0-9+/]{40}(?:[^-]|-[^-])*"
    + _PRIVATE_KEY.format("END")
    + rf"|(?:{_BREAK}[A-Za-z0-9+/=]{{16,}})+)",
    "api-key": _START + r"(sk-(?:ant|proj|svcacct|admin|or)-[A-Za-z0-9_-]{20,}|sk-[A-Za-z0-9]{20,}"
    r"|whsec_[A-Za-z0-9]{24,}|AIza[A-Za-z0-9_-]{35}|A[KS]IA[A-Z0-9]{16}\b|SG\.[A-Za-z0-9_-]{20,}\.[A-Za-z0-9_-]{30,}"
    + "".join(f"|{start}[A-Za-z0-9]{{16,}}" for start in ("sk_live_", "sk_test_", "rk_live_", "rk_test_"))
    + "".join(f"|{start}[A-Za-z0-9]{{30,}}" for start in ("xai-", "gsk_", "pplx-", "hf_", "r8_"))
    + ")",
    "token": _START + r"(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_[A-Za-z0-9_]{40,}|glpat-[A-Za-z0-9_-]{20,}"
    r"|xox[abeprs]-[0-9][A-Za-z0-9-]{10,}|xapp-[0-9][A-Za-z0-9-]{20,}|npm_[A-Za-z0-9]{36}|pypi-AgE[A-Za-z0-9_-]{40,}"
    r"|ya29\.[A-Za-z0-9_-]{30,}|eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,})",
    "webhook": r"hooks\.slack\.com/services/([A-Za-z0-9/]{30,})",
    "authorization": r"""(?i:authorization["']?\s*[:=]\s*["']?(?:basic|token|bearer)) ([A-Za-z0-9._~+/=-]{8,})""",
    "bearer": r"\bBearer ([A-Za-z0-9._~+/=-]{20,})",
    "password": r"""://[^\s/:@"'<>]*:([^\s/"'<>]+)@[A-Za-z0-9\[]""",
}

_PASSWORD_NAME = r"passw(?:or)?d|passphrase|[_-]pass|[_-]pwd"
_KEY_NAME = r"secret|token|(?:api|access|secret|private|account|signing|encryption)[_-]?key"
_SECRET_NAME = re.compile(f"(?i)(?:({_PASSWORD_NAME})|{_KEY_NAME})$")
ASSIGNMENT = (
    rf"(?P<name>(?i:{_PASSWORD_NAME}|{_KEY_NAME}))"
    r"""(?:\\?["']\]?)?(?P<sign>[ \t]*(?::[ \t]*(?:str|string)[ \t]*=|:=|=>|=|:)[ \t]*)"""
    r"""(?:\\?"(?P<double>[^"\n]*?)\\?"|'(?P<single>[^'\n]*)'|(?P<bare>[^\s"'`,;&=][^\s"'`,;&]*))"""
)

_ASSIGNMENT = re.compile(ASSIGNMENT)
_PART_OF_A_NAME = re.compile("pass|pwd|secret|token|key")  # every name above holds one

_PLACEHOLDER = re.compile(
    r"(?i)^(?:\$[({a-z_]+[\w:.-]*[)}]?|%\(?\w+\)?[s%]?|\W+|x+|true|false|null|none|nil|undefined|required|string)$"
    r"|\$[({]|\{\{|^\{.*\}$|^<|\[REDACTED|\.\.\.|^your[_-]|^(?:\.{0,2}|~)/[\w.-]+/"
    r"|^(?:env\((?-i:[A-Z_][A-Z0-9_]*)\)|(?:env:|os\.environ/)(?-i:[A-Z][A-Z0-9]*_[A-Z0-9_]+))$"
)
_CALL_OR_INDEX = re.compile(r"[*&!]?[\w.?:>-]*[(\[{<]")
_DOTTED_NAME = re.compile(r"[A-Za-z_$]\w*(?:\??\.[A-Za-z_]\w*)+[)\]}!]*")
# A type or a variable whose only digits belong to a term of the trade: `Uint8Array`, `Ed25519PrivateKey`, `base64Key`.
_TERM = (
    r"(?i:(?:u?int|float|bytes|base|utf|sha|aes|rsa|[ehr]s|p)(?:8|16|32|58|64|128|256|384|512)"
    r"|(?:ed|x|curve)25519|secp256[kr]1|x509|pkcs8|oauth2)"
)
_TECHNICAL_NAME = re.compile(rf"(?:[A-Za-z][a-z]+_?)?{_TERM}(?:[A-Z_][a-z]{{2,}}){{0,4}}")
_TYPE_OF_DATA = re.compile(r"(?:Array|Buffer|Bytes|String|Hash)$")
_MENTIONS_A_SECRET = re.compile(r"(?i)passw|secret|token|key")
_PAGING = re.compile(r"(?i)(?:page|next|continuation)[_-]?token$")
_RUN_TOGETHER = re.compile(r"[a-z]{10,}")
_WORDS = re.compile(r"[A-Za-z_ .:-]+")
_SECRET_VARIABLE = re.compile(r"(?i)(?:^|_)(?:\w*KEY|\w*TOKEN|SECRET\w*|\w*PASSWORD|PASSWD|PASS|PAT|CREDENTIALS?)$")


def mark(kind: str) -> str:
    return f"{MARK}{kind}]"


def core_of(shape: str) -> str:
    """`shape` without its leading word boundary, as a quick test before the whole pattern.

    `re` searches many times faster if each alternative begins with a plain letter.
    """
    return shape.removeprefix(_START).removeprefix(r"\b")


def assignments(text: str) -> Iterator[re.Match[str]]:
    """The matches of `ASSIGNMENT`. Each lies within a line, and `re` is slow to pass over the lines that have none."""
    start = 0
    for line in text.split("\n"):
        if ("=" in line or ":" in line) and _PART_OF_A_NAME.search(line.casefold()):
            yield from _ASSIGNMENT.finditer(text, start, start + len(line))
        start += len(line) + 1


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.search(value))


def is_secret_literal(name: str, value: str) -> bool:
    """Whether `value`, known to be data and not code, is a secret when it is called `name`."""
    named = _SECRET_NAME.search(name)
    if not named or is_placeholder(value) or _PAGING.search(name):
        return False
    plain_words = bool(_WORDS.fullmatch(value))
    # A label or a field's name, such as "Enter your password", but not "supersecretpassword".
    if plain_words and _MENTIONS_A_SECRET.search(value) and not _RUN_TOGETHER.fullmatch(value):
        return False
    if named[1]:
        return len(value) >= 4
    # Lexers have tokens too, so these must look generated.
    return len(value) >= 8 and " " not in value and (not plain_words or (len(value) >= 20 and value.isalpha()))


def is_secret_assignment(match: re.Match[str]) -> bool:
    name, bare = match["name"], match["bare"]
    before = match.string[max(0, match.start() - 80) : match.start()]
    if _PAGING.search(before + name):
        return False
    if bare is None:
        return is_secret_literal(name, match["double"] or match["single"] or "")
    as_in_a_shell = match["sign"] == "=" and name.isupper()
    if _CALL_OR_INDEX.match(bare) or (_DOTTED_NAME.fullmatch(bare) and not (as_in_a_shell and re.search(r"\d", bare))):
        return False
    # `DB_PASSWORD=x`, `--password=x`, `;password=x` and a line of an .env file hold data. Elsewhere a bare word
    # is more likely a variable or a type, unless it has digits in it.
    if as_in_a_shell or (match["sign"] == "=" and re.search(r"(?:^|[\n;?&]|--)[\w-]*$", before)):
        return is_secret_literal(name, bare)
    word = bare.rstrip(")]}:.")
    # A person may well choose such a name as a password.
    if _TECHNICAL_NAME.fullmatch(word) and (re.fullmatch(_KEY_NAME, name.lower()) or _TYPE_OF_DATA.search(word)):
        return False
    variable = match["sign"].strip() != ":" and word.isidentifier() and bool(_MENTIONS_A_SECRET.search(word))
    return len(word) >= 6 and bool(re.search(r"\d", word)) and not variable and is_secret_literal(name, word)


def is_secret_variable(name: str, value: str) -> bool:
    """Whether an environment variable holds a secret.

    Short values and paths are left out: replacing them everywhere would ruin ordinary text.
    """
    return bool(_SECRET_VARIABLE.search(name)) and len(value) >= 8 and not is_placeholder(value)
