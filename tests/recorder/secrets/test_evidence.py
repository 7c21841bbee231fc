"""Which hidden values count as live secrets. The real-looking ones are drawn at random here."""

import json
import string
from base64 import b64encode, urlsafe_b64encode

import pytest

from recorder.ingest.redaction import Redactor
from tests.recorder.secrets.samples import HEX, MIXED, armour, drawn
from tracestore.model.events import Event, Trace

REDACTOR = Redactor([], {})
LOWER = string.ascii_lowercase + string.digits
BEGIN, END = armour("BEGIN"), armour("END")


def web_token(**claims):
    parts = (urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in ({"alg": "HS256"}, claims))
    return ".".join([*parts, drawn(43)])


def notes_of(texts, redactor=REDACTOR):
    """The notes on the live secrets in each text, in which something must be hidden."""
    trace = Trace("t", "codex", [Event("tool_call", "t", output=text) for text in texts])
    redactor.redact_traces([trace])
    assert [event.output for event in trace.events if not event.redactions] == []
    return [event.extra["secrets"] for event in trace.events]


def noted(text, redactor=REDACTOR):
    return notes_of([text], redactor)[0]


@pytest.mark.parametrize(
    ("template", "length", "alphabet", "least"),
    [
        ("sk-ant-" + "api03-{}AA", 93, MIXED + "-_", 98),
        ("VITE_KEY=sk-" + "proj-{}", 120, MIXED + "-_", 98),
        ("https://x:ghp" + "_{}@github.com/a/b", 36, MIXED, 98),
        ("AKIA" + "{}", 16, string.ascii_uppercase + "234567", 80),
        ("GEMINI=AIza" + "{}", 35, MIXED + "-_", 98),
        ("hf" + "_{}", 34, string.ascii_letters, 95),
        (f"{BEGIN}\n{{}}\n{END}", 64, MIXED + "+/", 98),
        ("DATABASE_URL=postgres://shop:{}@db.shop.io/shop", 16, MIXED, 95),
        ("DB_PASSWORD={}", 12, MIXED, 90),
        ('password: "{}"', 20, MIXED + "!#%^*", 95),
        ("SHOP_API_KEY={}", 32, HEX, 98),
        ("SHOP_TOKEN={}", 32, LOWER, 95),
        ("AUTH_SECRET={}=", 43, MIXED + "+/", 98),
        ("DB_PASSWORD=postgres\\nJWT_SECRET={}\\nPORT=80", 64, HEX, 98),
        ("AZURE_OPENAI_KEY={}", 32, HEX, 98),
        ("mysql -h db.shop.io -p{} shop", 16, MIXED, 95),
        ("- name: DB_PASSWORD\n  value: {}", 16, MIXED, 95),
        ("curl -H 'Authorization: Bearer {}' https://shop.io", 40, MIXED, 98),
    ],
)
def test_nearly_every_random_secret_is_live(template, length, alphabet, least):
    assert sum(map(bool, notes_of(template.format(drawn(length, alphabet, seed)) for seed in range(100)))) >= least


def test_an_encoded_secret_is_judged_by_what_it_holds():
    for text in (
        web_token(role="service_role", iat=1_700_000_000, exp=2_000_000_000),
        web_token(sub="deploy"),
        "Authorization: Basic " + b64encode(f"kim:{drawn(16)}".encode()).decode(),
    ):
        assert noted(text), text


MADE_UP = """
    postgres hunter22 Passw0rd! P@ssw0rd123 Summer2024! Dr4g0nSl4y3r correct-horse-battery-9 minioadmin123
    SuperSecret123! my-jwt-signing-key-32-chars-long local_dev_only_0001 a1b2c3d4e5f6g7h8 aB1cD2eF3gH4iJ5kL6
    0123456789abcdef0123
    REDACTED.REDACTED_2 e2e-hook-key-v2 s3cr3t-v4lu3 CorrectHorse42Staple 1111222233334444
    sk-ant-oat01-token-1 ci-build-key-2025 n0tS0Str0ng dev_db_pw_2024 cG9zdGdyZXMxMjM0
"""


@pytest.mark.parametrize("value", MADE_UP.split())
def test_what_a_person_made_up_is_hidden_and_not_live(value):
    assert noted(f"DB_PASSWORD={value}") == []


HARMLESS = {
    "counting": "ghp_" + string.ascii_lowercase + string.digits,
    "one letter": "sk-" + "a" * 40,
    "words": "sk-ant-" + "api03-this-is-not-a-real-key-at-all",
    "test mode": "sk_test_" + drawn(24),
    "test name": f"MOCK_API_KEY={drawn(32)}",
    "preview": f"{BEGIN}\n{drawn(64)}\n(cut short)",
    "local": f"postgres://shop:{drawn(20)}@localhost/shop",
    "container": f"postgres://shop:{drawn(20)}@db:5432/shop",
    "local server": f"curl -H 'Authorization: Bearer {drawn(32)}' http://127.0.0.1:3000",
    "basic": "Authorization: Basic " + b64encode(b"admin:opensesame").decode(),
    "public name": f"NEXT_PUBLIC_MAP_TOKEN={drawn(32)}",
    "publishable": f"PAY_API_KEY=pk_live_{drawn(32)}",
    "for browsers": f'apiKey: "AIza{drawn(35)}",\nauthDomain: "shop.io"',
    "address": f'token: "0x{drawn(40, HEX)}"',
    "hash": f'password: "$2b$10${drawn(53)}"',
    "form": f'csrf_token: "{drawn(32)}"',
    "signed link": f"https://files.shop.io/a.png?token={drawn(32)}",
    "signed by AWS": f"https://s3.shop.io/a?X-Amz-Credential=AKIA{drawn(16, 'BCDFGH2345')}%2F",
    "signature": f"https://s3.shop.io/a?X-Amz-Signature={drawn(64, HEX)}",
    "cookie": f"Set-Cookie: sid={drawn(32)}",
    "perhaps an id": f'"key": "{drawn(32)}"',
    "an hour": web_token(sub="kim", iat=1_700_000_000, exp=1_700_003_600),
    "anonymous": web_token(role="anon"),
    "sample claims": web_token(sub="1234567890"),
    "odd claims": web_token(exp="soon"),
    "another's mark": "key: [REDACTED:api-key]",
}


@pytest.mark.parametrize("text", HARMLESS.values(), ids=HARMLESS)
def test_dummies_and_public_or_passing_values_are_not_live(text):
    assert noted(text) == []


def test_a_variable_is_judged_by_its_value_and_a_projects_pattern_always_counts():
    redactor = Redactor([r"CUST-\d+"], {"A_PASSWORD": "postgres1", "B_TOKEN": drawn(24)})
    assert [note["kind"] for note in noted(f"postgres1 {drawn(24)} CUST-1", redactor)] == ["environment", "custom"]


@pytest.mark.parametrize(
    ("start", "file"),
    [
        ("src/a.py:1:x\ntests/a-1.py:12:", "tests/a-1.py"),
        ("tests/a.py-12-  ", "tests/a.py"),
        (".env:", ".env"),
        ("*** Add File: a.py\n+x\n*** Update File: b.py\n+", "b.py"),
        ("--- a/c.py\n+++ b/c.py\n@@ -1 +1 @@\n+", "c.py"),
        ("==> d.txt <==\n", "d.txt"),
        ("https://shop.io/?", None),
        ("12: ", None),
        ("shop.", None),
    ],
)
def test_the_file_is_noted_where_the_text_names_it(start, file):
    assert [note["file"] for note in noted(f"{start}secret: {drawn(32, seed=1)}")] == [file]
