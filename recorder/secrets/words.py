"""Whether a value is made of words, or was drawn at random."""

import re
from base64 import urlsafe_b64decode
from functools import lru_cache

NOISE = r"[0-9][A-Za-z]|[a-z][A-Z][a-z]?[A-Z]"  # nearly every generated value has this, and few names do

# Each letter, and those that often follow it in English and in code. Half of all random pairs are not here.
_FOLLOWERS = """
    a:bcdfgiklmnprstuvwxyz b:aeijlorsuy c:acehiklorstuy d:adeilmorsuy e:abcdefgiklmnopqrstvwxy f:aefilortuy
    g:aeghilnorsu h:aeiortuy i:abcdefgklmnoprstvxz j:aeosu k:aeisu l:adefilopstuvy m:abeimopsuy n:acdefgiknopstuvy
    o:abcdfgijklmnoprstuvwxy p:adehiloprstuy q:u r:acdefgiklmnoprstuvy s:acehiklmnopqstuwy t:acehiloprstuwy
    u:abcdefgilmnprst v:aeio w:aehinors x:ceipt y:eimnopst z:aeio
"""
_PAIRS = {entry[0] + letter for entry in _FOLLOWERS.split() for letter in entry[2:]}
_ABBREVIATION = re.compile(
    r"db|id|is|my|of|to|in|on|by|pw|pwd|jwt|cfg|ctx|ssh|ssl|tls|https?|smtp|sql|aws|gcp|tmp|src|srv|xml|html|csrf|cli"
    r"|sdk|env|svc|msg|pkg|npm|str|mcp|llm|cmd|grpc|rpc|dsn|hmac|pg"
)
# Terms of the trade whose digits are no sign of chance, as in `Uint8Array` and `Ed25519PrivateKey`.
TERM = re.compile(
    r"(?i:(?:u?int|float|bytes|base|utf|sha|aes|rsa|[ehr]s)(?:8|16|32|58|64|128|256|384|512)"
    r"|(?:ed|x|curve)25519|secp256[kr]1|x509|pkcs(?:8|12)|oauth2|argon2|pbkdf2|(?<![a-z0-9])(?:[bu]64|u8|md5|k8s|i18n|e2e))"
    r"(?!\d)"
)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SEGMENT = re.compile(r"[A-Za-z0-9]{6,}")
_CAMEL_CASE = re.compile(r"[A-Za-z][a-z]{2,}(?:[A-Z][a-z]{2,})+")
_NUMBER = re.compile(r"\d+")
_VOWEL = re.compile("[aeiouy]")
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_HEXADECIMAL = re.compile(r"[0-9a-f-]{16,}|[0-9A-F-]{16,}")
_ENOUGH = 120  # characters to judge by


def words_of(name: str) -> list[str]:
    """The words of a name in any style, in lower case."""
    return [piece.lower() for piece in _PIECE.findall(name)]


def has_number(value: str) -> bool:
    return any(map(str.isdigit, TERM.sub("", value)))


def is_random(value: str) -> bool:
    """Whether `value`, or a part of it between punctuation, is neither words nor a number."""
    return any(map(_is_noise, _SEGMENT.findall(TERM.sub("", value[:_ENOUGH])))) or is_scrambled(value)


def is_scrambled(value: str) -> bool:
    """Whether the whole of `value` is a jumble of letters, digits and signs, as a generator of passwords makes it."""
    value = TERM.sub("", value[:_ENOUGH])
    numbers, pieces = len(_NUMBER.findall(value)), len(_PIECE.findall(value))
    is_mixed = numbers >= 3 or (value.lower() != value != value.upper() and numbers + pieces >= 5)
    return is_mixed and pieces >= 3 and spoken_share(value) < (0.7 if numbers >= 4 and pieces >= 10 else 0.45)


def _is_noise(segment: str) -> bool:
    if segment.isdecimal() or _CAMEL_CASE.fullmatch(segment):
        return False
    scraps = len(_NUMBER.findall(segment)) + sum(not _is_word(piece) for piece in words_of(segment))
    share = spoken_share(segment)
    return (share < 0.6 and len(segment) >= 8) or (share < 0.75 and scraps >= 3) or (share < 0.85 and scraps >= 5)


def spoken_share(value: str) -> float:
    """The share of the letters that are in words."""
    pieces = words_of(value)
    return sum(len(piece) for piece in pieces if _is_word(piece)) / (sum(map(len, pieces)) or 1)


@lru_cache(maxsize=4096)
def _is_word(piece: str) -> bool:
    if _ABBREVIATION.fullmatch(piece):
        return True
    rare = sum(piece[at : at + 2] not in _PAIRS for at in range(len(piece) - 1))
    return len(piece) >= 3 and rare <= (len(piece) - 2) // 3 and bool(_VOWEL.search(piece))


def is_patterned(value: str) -> bool:
    """Whether most characters repeat or count up from one just before, as in `aaaa`, `a1b2c3` and `aB1cD2`."""
    codes = value.lower().encode(errors="replace")
    steps = ((1, (0, 1)), (2, (0, 1)), (3, (0, 1, 2)), (4, (0, 1, 2)))
    return any(
        2 * sum(later - code in rises for code, later in zip(codes, codes[gap:], strict=False)) > len(codes)
        for gap, rises in steps
    )


def is_uuid(value: str) -> bool:
    return bool(_UUID.fullmatch(value))


def is_hexadecimal(value: str) -> bool:
    return bool(_HEXADECIMAL.fullmatch(value))


def decoded(value: str) -> str | None:
    """The line of text that `value` is the base64 of, if it is."""
    try:
        text = urlsafe_b64decode(value + "==").decode().rstrip("\n") if re.fullmatch(r"[\w+/=-]{12,}", value) else ""
    except ValueError:
        return None
    return text if text.isprintable() else None
