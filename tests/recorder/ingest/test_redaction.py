"""Which secrets are redacted, and what is left alone."""

import json

import pyarrow.parquet as pq
import pytest

from recorder.ingest.redaction import Redactor
from tests.support.examples import API_KEY, bash, user, written

BODY = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7"
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
MIXED = "q7Wv2Xk9Lm4Np8Rt5Yz1Bc6Df3Gh0Js7Ae2U"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("key is {}.", API_KEY),
        ("key:\\n{}", API_KEY),
        ("\x1b[32m{}\x1b[0m", API_KEY),
        ("{}", "sk-" + MIXED),
        ("{}", "ghp_" + MIXED),
        ("{}", "github_pat_" + MIXED * 2),
        ("{}", "AKIA" + "IOSFODNN7EXAMPLQ"),
        ("{}", "AIza" + MIXED[:35]),
        ("{}", "xoxb-" + "1234-5678-" + MIXED),
        ("{}", "sk_live_" + MIXED),
        ("{}", "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxMjM0In0." + MIXED),
        ("curl -H 'Authorization: Basic {}' host", "dXNlcjpwYXNz"),
        ("curl -H 'X: Bearer {}' host", MIXED),
        ("postgres://app:{}@db:5432/shop", "s3cr@t!"),
        ("redis://:{}@localhost", "swordfish"),
        ("a\n{}\nb", f"{BEGIN}\n{BODY}\nAb==\n{END}"),
        ("1: {}\n", f"{BEGIN}\n2: {BODY}\n3: {END}"),
        ('"private": "{}"', f"{BEGIN}\\n{BODY}\\n{END}"),
        ("{}", f"{BEGIN}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n{BODY}\n{END}"),
        ("{}\n(cut short)", f"{BEGIN}\n{BODY}\n{BODY}"),
        ("export DB_PASSWORD={} && run", "swordfish"),
        ("3: PGPASSWORD={}", "correct.horse9"),
        ("DB_PASSWORD={}\n", "Pa$$w0rd(1"),
        ("DB_PASSWORD={}\\nURL=${{HOST}}", "swordfish"),
        ("mysql --password={} shop", "swordfish"),
        ("Server=db;Password={};", "swordfish"),
        ('password = "{}"', "correct horse battery"),
        ('password = "{}"', "supersecretpassword"),
        ("  password: {}\n", "hunter2"),
        ("  password: {}\n", "Base64Rocks"),
        ("  secret: {}\n", "Winter24Array"),
        ('{{"apiKey": "{}", "n": 1}}', "abc123def456"),
        ('{{\\"client_secret\\":\\"{}\\"}}', MIXED),
        ("aws_secret_access_key = {}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"),
        ("https://host/?access_token={}&page=2", MIXED),
    ],
)
def test_a_secret_is_removed_and_its_surroundings_stay(template, secret):
    redactor = Redactor([], {})
    clean = redactor.redact(template.format(secret))
    mark = clean[clean.index("[REDACTED:") :].partition("]")[0] + "]"
    assert clean == template.format(mark)
    assert redactor.redact(clean) == clean


@pytest.mark.parametrize(
    "text",
    [
        "password = input('Password: ')",
        "password = os.environ['DB_PASSWORD']",
        "connect(user=user, password=password)",
        "connect(password=args.password, token=self._token)",
        "    password=hashed,",
        "def login(password: str, token: Optional[str] = None):",
        "interface User { password: string; token: Token2 }",
        "const token = await getToken();",
        "token = lexer.next_token()",
        "if token == 'identifier':",
        'token = "left_paren"',
        "token: tokens2",
        "function seal(signerPrivateKey: Uint8Array, password: Uint8Array)",
        "private_key: Ed25519PrivateKey",
        "sign({secret: base64Key, token: oauth2Token})",
        'api_key = "env(WEATHER_API_KEY)"',
        "api_key: os.environ/SHOP_KEY_2",
        'next_page_token = "CAESBggDEgQ1"',
        "password: z.string().min(8)",
        '"password": "Enter your password"',
        'PASSWORD_FIELD = "password"',
        "DB_PASSWORD=${DB_PASSWORD}",
        "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
        "API_KEY=your-api-key-here",
        "API_KEY=process.env.KEY",
        "OLDPWD=/srv/shop/src",
        "max_tokens=4096000000",
        "postgres://app:${PASSWORD}@db/shop",
        "https://example.com:8080/@scope/name",
        "git@github.com:team/shop.git",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
        "550e8400-e29b-41d4-a716-446655440000",
        "class task-runner-with-a-very-long-descriptive-name, risk-assessment2024documentation",
        f"if line.startswith('{BEGIN}'):",
    ],
)
def test_ordinary_code_and_hashes_are_left_alone(text):
    assert Redactor([], {}).redact(text) == text


def test_values_of_secret_variables_are_removed_wherever_they_stand():
    environment = {"SHOP_API_KEY": 'a+b"c\\E(d)9', "KEYBOARD": "dvorak-intl", "SSH_KEY": "/srv/keys/a", "A_TOKEN": "1"}
    value = {"deep": [f"<{value}>" for value in environment.values()]}
    assert Redactor([], environment).redact(value) == {
        "deep": ["<[REDACTED:environment]>", "<dvorak-intl>", "</srv/keys/a>", "<1>"]
    }


def test_an_argument_is_known_by_its_name():
    assert Redactor([], {}).redact({"password": "swordfish"}) == {"password": "[REDACTED:secret]"}


def test_no_column_holds_a_secret_and_the_count_is_shown(trace, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "plainlooking")
    trace.write("evals/trace.yaml", {"redact": r"CUST-\d+"})
    steps = [user("Look up CUST-1234"), bash(f"deploy {API_KEY} > {API_KEY}.log", output="got plainlooking")]
    assert "4 secrets redacted" in trace.add(written("t", *steps, note=API_KEY)).out
    everything = json.dumps(pq.read_table(trace.files()[0]).to_pylist())
    assert [secret for secret in (API_KEY, "plainlooking", "CUST-1234") if secret in everything] == []
    assert trace.rows("SELECT args ->> 'command' FROM tool_calls") == [
        ("deploy [REDACTED:api-key] > [REDACTED:api-key].log",)
    ]


@pytest.mark.parametrize("pattern", ["(", "a*", "(?<=a)b"])
def test_a_bad_pattern_stops_the_import(trace, pattern):
    trace.write("evals/trace.yaml", {"redact": [pattern]})
    done = trace("import", trace.write("t.json", written("t")))
    assert (done.status, pattern in done.err, trace.store.exists()) == (2, True, False)
