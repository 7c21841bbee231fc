"""Which secrets are redacted, and what is left alone."""

import json

import pytest

from recorder.ingest.redaction import Redactor
from recorder.secrets.marks import MARKS
from tests.recorder.secrets.samples import (
    GENERATED,
    HARMLESS,
    HEX,
    KEY_LINES,
    KEYS,
    LETTERS,
    PASSWORDS,
    TOKENS,
    armour,
    drawn,
    encoded,
)
from tracestore.model.events import Event, Trace

REDACTOR = Redactor([], {})
BEGIN, END = armour("BEGIN"), armour("END")
KEY = [BEGIN, *KEY_LINES, "Ab9z==", END]


def redacted(values):
    """The values as they are stored, each in an event of its own, with `§` for each mark."""
    trace = Trace("t", "codex", [Event("tool_call", "t", args={"a": value}) for value in values])
    REDACTOR.redact_traces([trace])
    return [json.loads(MARKS.sub("§", json.dumps(event.args["a"]))) for event in trace.events]


def wrongly_stored(templates, secret):
    """The templates of which more or less than the secret is hidden."""
    stored = redacted(template.replace("§", secret) for template in templates)
    return {template: text for template, text in zip(templates, stored, strict=True) if text != template}


@pytest.mark.parametrize("secret", ["swordfish", "hunter22", LETTERS, GENERATED, "Tr0ub4dor#3x"])
def test_a_password_is_hidden_and_its_surroundings_stay(secret):
    assert wrongly_stored(PASSWORDS, secret) == {}


@pytest.mark.parametrize("secret", [GENERATED, drawn(40, HEX), drawn(20) + "-_" + drawn(20, seed=1)])
def test_a_key_is_hidden_and_its_surroundings_stay(secret):
    assert wrongly_stored(KEYS, secret) == {}


def test_the_same_are_hidden_in_json_text():
    for templates, secret in ((PASSWORDS, "hunter22"), (KEYS, GENERATED)):
        escaped = [json.dumps({"out": text}, ensure_ascii=False) for text in templates if not text.endswith('"§')]
        assert wrongly_stored(escaped, secret) == {}


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        *(("DB_PASSWORD=§\n", start + LETTERS) for start in ("Xk3;9", "Xk39a&", "Xk39a(", "Pa$$w0rd(1", "it's", "a,")),
        ("SECRET_KEY = '§'", f"django-insecure-x$(k2{LETTERS}"),
        ("SECRET_KEY = '§'", "django-insecure-4k$(z!9v)_w2@q+7j#x%m5^r8=b&1t-n*3f"),
        ("AWS_SECRET_ACCESS_KEY=§", f"/xEhh2FD/{LETTERS}"),
        ('"primaryKey": "§"', f"{GENERATED}=="),
        ("my password is § for now", "hunter22"),
        ("password:\n  §\n", LETTERS),
        ("APP_KEY=§", f"base64:{GENERATED}="),
        ("postgres://app:§@db:5432/x", f"Uz8fU/{LETTERS}"),
        ("postgres://app:§@db:5432/x", "s3cr@t!"),
        ("password: §", f"Summer.{LETTERS}2024"),
        ("password: §", "Base64Rocks"),
        ("password: §", "CorrectHorseBattery"),
        ("password: §", "73915482"),
        ("password: §", "SuperSecretPassword"),
        ("password: §", "blue_tiger_moon"),
        ('SMTP_PASSWORD="§"', "monkey horse staple"),
        ("PGPASSWORD=§", "correct.horse9"),
        ("  secret: §\n", "Winter24Array"),
        ("JWT_SECRET=§", "keyboardcatsleeps"),
        ("token: §", f"MTA4NzY.G2ZZJR.{LETTERS}7"),
        ('password = "§"', "correct horse battery"),
        ('password = "§"', "supersecretpassword"),
        ('password = "§"', 'ab\\"cd9x'),
        ('{"apiKey": "§"}', "abc123def456"),
        ("Authorization: Basic §", encoded("kim:word")),
        ('"auth": "§"', encoded("kim:opensesame")),
        ('\x1b[34;1m"password"\x1b[0m: \x1b[0;32m"§"\x1b[0m', "swordfish"),
        ("DB_\x1b[01;31m\x1b[KPASSWORD\x1b[m\x1b[K=§", "swordfish"),
        ("\x1b[32m§\x1b[0m", f"{TOKENS[0][:3]}\x1b[0m{TOKENS[0][3:]}"),
        ("shop.io\tFALSE\t/\tTRUE\t0\tsid\t§", GENERATED),
        ("token=§ next", drawn(5000)),
    ],
)
def test_an_awkward_value_is_hidden_whole(template, secret):
    assert wrongly_stored([template], secret) == {}


def test_a_token_is_known_by_its_format():
    templates = ["§", "It is §.", "a:\\n§\\n", "\x1b[32m§\x1b[0m", "https://x/?q=a%20§&b", "('§')"]
    assert [token for token in TOKENS if wrongly_stored(templates, token)] == []


def test_a_token_that_is_cut_short_is_hidden():
    cut = [f"It is {token[:length]}" for token in TOKENS[:-2] for length in range(24, len(token), 7)]
    assert [text for text, stored in zip(cut, redacted(cut), strict=True) if stored != "It is §"] == []


@pytest.mark.parametrize(
    "prefix",
    ["", "-", "+", "# ", "// ", "    ", "> ", "{}\t", "    {}→", "{:05}| ", "k.pem:{}:", "keys/k.pem-{}-", "web-1  | "],
)
def test_no_line_of_a_private_key_is_left(prefix):
    encrypted = [BEGIN, "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,0A1B2C3D", "", *KEY_LINES]
    pgp = [armour("BEGIN", "PGP PRIVATE KEY BLOCK"), "Comment: made up for a test", "", *KEY_LINES, "=Ab9z"]
    putty = ["Public-Lines: 0", "Private-Lines: 3", *KEY_LINES]
    unarmoured = ["MIIEvQIBADANBgkqhkiG9w0B" + drawn(40), *KEY_LINES]
    parts = [KEY, KEY[:3], KEY[2:], KEY[:-1], encrypted, pgp, putty, unarmoured]
    texts = ["".join(f"{prefix.format(n)}{line}\n" for n, line in enumerate(part)) + "all done" for part in parts]
    for stored in redacted([*texts, *map(json.dumps, texts)]):
        assert [line for line in (*KEY_LINES, "Ab9z==") if line[-20:] in stored] == []
        assert (stored.count("§"), "all done" in stored) == (1, True)


@pytest.mark.parametrize(
    ("template", "key"),
    [
        ("a\n§\nb", "\n".join(KEY)),
        ("a\r\n§\r\nb", "\r\n".join(KEY)),
        ('{"pem": "§\\n"}', "\\n".join(KEY)),
        ("PEM=§ run", " ".join(KEY)),
        ("PEM=§ run", "".join(KEY)),
        ('pem = "§";', '\\n" +\n  "'.join(KEY)),
        ("§\n(cut short)", "\n".join(KEY[:3])),
        ("§", "\n".join(KEY)[:104]),
        ("blob: §\n", encoded("\n".join(KEY))),
    ],
)
def test_a_private_key_becomes_one_mark(template, key):
    assert wrongly_stored([template], key) == {}


def test_a_certificate_beside_a_key_stays():
    certificate = "\n".join([armour("BEGIN", "CERTIFICATE"), *KEY_LINES, armour("END", "CERTIFICATE")])
    assert wrongly_stored([f"{certificate}\n§\n{certificate}"], "\n".join(KEY[:-2])) == {}


@pytest.mark.parametrize(
    "template",
    [
        {"password": "§"},
        {"env": [{"name": "DB_PASSWORD", "value": "§"}, {"name": "MODE", "value": "production"}]},
        {"Value": "§", "Key": "db.password"},
        {"db_password": {"sensitive": True, "value": "§"}},
        {"headers": {"Authorization": "Bearer §", "Cookie": "theme=dark; sid=§", "X-Api-Key": ["§"]}},
        {"headers": [{"name": "Set-Cookie", "value": "sid=§; Path=/"}]},
        {"command": ["mysql", "--password", "§", "shop"]},
        {"command": ["curl", "-u", "kim:§", "shop.io"]},
        {"command": ["bash", "-lc", "redis-cli -a § ping"]},
        {"command": ["sshpass", "-p", "§", "ssh", "-p", "2222"]},
        {"env": ["MODE=production", "DB_PASSWORD=§"]},
        {"kind": "Secret", "data": {"dsn": "§", "username": "kimberly"}},
        {"postgres://kim:§@db": 1},
    ],
)
def test_a_secret_is_known_by_its_place_in_a_calls_arguments(template):
    for secret in ("hunter22", LETTERS):
        assert redacted([json.loads(json.dumps(template, ensure_ascii=False).replace("§", secret))]) == [template]


def test_pairs_and_lines_in_a_list_are_read_together():
    assert redacted([[["x-api-key", GENERATED]], KEY[:3]]) == [[["x-api-key", "§"]], ["§"] * 3]


def test_what_only_looks_like_a_secret_is_left_alone():
    schema = {"properties": {"password": {"type": "string"}}, "required": ["password", "username"]}
    values = [*HARMLESS, *map(json.dumps, HARMLESS), schema, {"prompt_cache_key": GENERATED, "key": "Enter"}]
    assert [stored for value, stored in zip(values, redacted(values), strict=True) if stored != value] == []
