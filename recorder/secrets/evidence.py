"""The evidence that a hidden value is a live secret, which must be weighed while the value is still at hand.

Hiding is generous, and this is strict: `leaked-secret` speaks only of what passes here.
"""

import json
import re
from dataclasses import dataclass

from recorder.secrets.names import Role, role_of
from recorder.secrets.words import decoded, is_hexadecimal, is_patterned, is_uuid

_REACH = 200  # characters of context on either side
_SHORTEST_PASSWORD, _SHORTEST_KEY = 10, 16
_SHORTEST_PART_OF_A_KEY = 256  # of a private key that is cut short
_SHORT_LIFE = 7 * 24 * 3600  # seconds

_DUMMY_WORDS = "example|sample|dummy|fake|mock|(?<!la)test|demo|fixture|placeholder"
_DUMMY = re.compile(
    rf"(?i){_DUMMY_WORDS}|change.?(?:me|this)|replace|your|invalid|redacted|scrubbed|masked|p[a@4]ssw|deadbeef|qwerty"
    r"|x{5}|\*{3}|…|0{6}|123456|654321|abcdef|abc123"
)
# How the keys begin that documentation and emulators give to everyone: GitHub, OAuth, TOTP, UUIDs, Azure and Hardhat.
_WELL_KNOWN = re.compile(
    r"gh._16C7e42F|2YotnFZF|tGzv3JOk|czZCaGRS|JBSWY3DP|550e8400-|123e4567-|Eby8vdM0|C2y6yDjf|(?:0x)?ac0974be"
)
_NO_CREDENTIAL = re.compile(
    r"""pk[_.] | phc_ | sb_publishable_ | 0x[0-9a-fA-F]{40}$                          # published by design
    | ASIA[A-Z0-9]{16}$                                                               # the id of a temporary key
    | [rs]k_live_.{0,23}$                                                             # shorter than Stripe's
    | \$(?:2[abxy]?|[156y]|argon2\w*|scrypt)\$ | (?:pbkdf2|sha\d+)[_:$-]              # a hash
    | (?i:enc(?:rypted)?[:\[(])                                                       # a ciphertext
    | \w+:// | [\w./-]+\.(?:pem|key|json|txt|p8|p12)$ | \w+(?:Key|Token|Secret)$      # where the secret is kept
    """,
    re.VERBOSE,
)
_NAME = re.compile(r"""([\w.-]*)[\\"'\]\s]*(?::\s*str(?:ing)?\s*)?[:=>]+[\\"'\s]*$""")
_DUMMY_NAME = re.compile(f"(?i){_DUMMY_WORDS}")
_PASSWORD_NAME = re.compile(r"(?i)pass|pwd")
_PUBLIC_NAME = re.compile(r"(?i)public|publishable|(?:^|_)anon|^(?:vite|react_app)_|site.?key|search.?(?:api.?)?key")
_PASSING_NAME = re.compile(
    r"(?i)(?:[cx]srf|authenticity|cancel\w*|sync|resume|cursor|pagination|idempotency|lock|lease|claim|reset|confirm\w*"
    r"|verif\w*|invit\w*|unsubscribe|device|push|share|upload|session|security|request|client|tracking"
    r"|change|grant|action)[_-]?token$|hashed|encrypted"
)
_PLAIN_TOKEN = re.compile(r"(?!.*(?i:api|auth|access))\w*[Tt]oken")
_FOR_BROWSERS = re.compile(r"(?i)firebase|authDomain|maps\.google|current_key")
_LOCAL = re.compile(r"\blocalhost\b|\b127\.0\.0\.1\b|\b0\.0\.0\.0\b|\[::1\]|host\.docker\.internal")
_REMOTE_HOST = re.compile(r"@(?:[\w-]+\.|\[)")  # a name without a dot is a container's
_SIGNED_ADDRESS = re.compile(r"(?i)(?:Credential|AWSAccessKeyId|[?&](?:amp;)?(?:token|jwt))=$")
_RUN = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}|(?<![A-Za-z0-9])[A-Za-z]{2,3}(?![A-Za-z0-9])|(?<!\d)(?:19|20)\d\d(?!\d)")
_JOINED_WORDS = re.compile(
    r"(?:(?:[a-z]{1,12}\d{0,4}|\d{1,4}|[a-z]\d[a-z])(?:[-_.:]|$)){3,}|[A-Za-z][a-z]+(?:[A-Z][a-z]{2,})+\d{0,4}\W?"
)
_UNSPEAKABLE = re.compile(r"(?i)[^aeiouy\d]{5}|^[^aeiouy\d]+$|q[^ul]|[jvxz][^aeiouypt]|[^aeiouynbd][jqxz]")
_LEET = str.maketrans("0134@$", "oieaas")

_SEARCH_HIT = re.compile(r"([\w@.~/\\\[\]()+-]*\.\w{1,10})(?::|-\d+-)")
_FILE_HEADING = re.compile(r"(?:^|\n)(?:\*\*\* (?:Add|Update) File: |\+\+\+ (?:b/)?|==> )([^\s\\]+)")


@dataclass(frozen=True, slots=True)
class Sighting:
    """A value that is being hidden as a `kind` of secret: `text[start:end]`. `key` is its name, if that is known."""

    kind: str
    text: str
    start: int
    end: int
    key: str = ""

    @property
    def value(self) -> str:
        return self.text[self.start : self.end]

    @property
    def around(self) -> str:
        return self.text[max(0, self.start - _REACH) : self.end + _REACH]

    @property
    def before(self) -> str:
        """What comes before the value on its line."""
        return self.text[max(0, self.start - _REACH) : self.start].rpartition("\n")[2]

    @property
    def after(self) -> str:
        """What follows the value on its line."""
        return self.text[self.end : self.end + _REACH].partition("\n")[0]

    @property
    def name(self) -> str:
        """The name that the value is assigned to, if any."""
        assigned = None if self.key else _NAME.search(self.before[-80:])
        return assigned[1] if assigned else self.key

    def file(self) -> str | None:
        """The file that the text itself puts the value in, as the hits of a search and the parts of a patch do."""
        line_start = self.text.rfind("\n", 0, self.start) + 1
        line = self.text[line_start : self.start]
        if (hit := _SEARCH_HIT.match(line[:_REACH])) and hit[1] != self.name:  # not `db.password: VALUE`
            return hit[1]
        headings: list[str] = _FILE_HEADING.findall(self.text, 0, self.start)
        return headings[-1] if headings else None


def is_likely_live(seen: Sighting) -> bool:
    """Whether a value looks like a credential that works, by its own form and the words next to it."""
    value = seen.value
    if seen.kind == "custom":  # the project itself says that these are secret
        return True
    if seen.kind in ("cookie", "signature"):  # good for one visit or one file
        return False
    if seen.kind == "secret" and role_of(seen.name) is Role.LOOKUP:
        return False
    if _WELL_KNOWN.match(value) or _NO_CREDENTIAL.match(value) or _DUMMY_NAME.search(seen.name):
        return False
    if seen.kind == "private-key":
        material = "".join(re.findall(r"[A-Za-z0-9+/]{40,}", value))
        is_usable = "-END " in value or len(material) >= _SHORTEST_PART_OF_A_KEY
        return is_usable and "..." not in value and not is_patterned(material) and not _is_wordy(material)
    if value.startswith("eyJ") and value.count(".") == 2:
        return _is_lasting_token(value) and not _is_harmless_there(seen)
    if seen.kind in ("api-key", "token", "webhook"):
        is_public = value.startswith("AIza") and (_PUBLIC_NAME.search(seen.name) or _FOR_BROWSERS.search(seen.around))
        is_in_a_link = value.startswith("AKIA") and _SIGNED_ADDRESS.search(seen.before)
        return _looks_generated(value, _SHORTEST_KEY) and not is_public and not is_in_a_link
    return _is_generated_credential(seen) and not _is_harmless_there(seen)


def _is_generated_credential(seen: Sighting) -> bool:
    """Whether a value of no known format was drawn at random. Only its name or its place says that it is a secret."""
    value, is_password = seen.value, seen.kind == "password" or bool(_PASSWORD_NAME.search(seen.name))
    if seen.kind == "password" and not _REMOTE_HOST.match(seen.after):
        return False
    if is_uuid(value) and _PLAIN_TOKEN.fullmatch(seen.name):  # more often the id of a record
        return False
    if plain := decoded(value):  # as in Basic authentication and Kubernetes' secrets
        value, is_password = plain.split(":", 1)[-1], True
    return _looks_generated(value, _SHORTEST_PASSWORD if is_password else _SHORTEST_KEY)


def _is_harmless_there(seen: Sighting) -> bool:
    """Whether the value is meant for everyone, for one visit, or for a server on the same machine."""
    name, before = seen.name, seen.before
    is_local = seen.kind != "environment" and _LOCAL.search(before + " " + seen.after)
    return bool(_PUBLIC_NAME.search(name) or _PASSING_NAME.search(name) or _SIGNED_ADDRESS.search(before) or is_local)


def _is_lasting_token(token: str) -> bool:
    """Whether a JSON Web Token is signed, is neither a sample nor for anonymous use, and does not expire soon."""
    _, payload, signature = token.split(".")
    try:
        claims = json.loads(decoded(payload) or "")
        life = claims["exp"] - claims.get("iat", claims.get("nbf", claims["exp"])) if "exp" in claims else None
    except (ValueError, TypeError, RecursionError):
        return False
    is_sample = any(_DUMMY.search(str(claims.get(claim))) for claim in ("iss", "sub", "name", "email"))
    lasts = life is None or life > _SHORT_LIFE
    return lasts and not is_sample and claims.get("role") != "anon" and _looks_generated(signature, 2 * _SHORTEST_KEY)


def _looks_generated(value: str, shortest: int) -> bool:
    if len(value) < shortest or " " in value or not value.isascii() or not re.search("[A-Za-z]", value):
        return False
    if _DUMMY.search(value) or is_patterned(value):
        return False
    if is_hexadecimal(value):
        return True
    # `Dr4g0nSl4y3r` is words too, but so many letters for digits would make words of a long random value.
    is_disguised = len(value) < 20 and _is_wordy(value.translate(_LEET), 0.8)
    return not (_is_wordy(value) or is_disguised or _JOINED_WORDS.fullmatch(value))


def _is_wordy(value: str, share: float = 0.6) -> bool:
    """Whether that `share` of the letters and digits is years, or runs of letters that could be spoken."""
    words = (run for run in _RUN.findall(value) if not _UNSPEAKABLE.search(run))
    return sum(map(len, words)) >= share * sum(map(str.isalnum, value))
