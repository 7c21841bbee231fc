"""Redaction of whole traces: the environment's values, the settings' patterns, and a second redaction."""

import json
from copy import deepcopy
from random import Random

import pyarrow.parquet as pq
import pytest

from recorder.ingest.redaction import Redactor
from recorder.secrets.scanner import FINDERS, Scanner
from tests.recorder.secrets.samples import (
    GENERATED,
    HARMLESS,
    KEY_LINES,
    KEYS,
    LETTERS,
    PASSWORDS,
    TOKENS,
    armour,
    drawn,
)
from tests.support.examples import API_KEY, bash, user, written
from tracestore.model.events import Event, Trace


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SHOP_API_KEY", 'a+b"c\\E(d)9'),
        ("SHOP_API_KEY", "ab\\ncd9x7Q"),
        ("POSTGRES_PASSWORD", LETTERS),
        ("POSTGRES_PASSWORD", "qzvxkwjdh"),
        ("POSTGRES_PASSWORD", "correcthorsebatterystaple"),
        ("POSTGRES_PASSWORD", "correct-horse-battery"),
        ("PGPASSWORD", "hunter22"),
        ("MAPS_KEY", GENERATED),
        ("GITHUB_PAT", GENERATED),
        ("SECRET_KEY_BASE", GENERATED),
    ],
)
def test_the_value_of_a_secret_variable_is_hidden_wherever_it_stands(name, value):
    redactor = Redactor([], {name: value})
    assert redactor.redact({"deep": [f"<{value}>"]}) == {"deep": ["<[REDACTED:environment]>"]}
    assert redactor.redact(json.dumps(f"<{value}>")) == '"<[REDACTED:environment]>"'


def test_the_password_in_a_variables_address_is_hidden_by_itself():
    redactor = Redactor([], {"DATABASE_URL": f"postgres://kim:{LETTERS}@db/shop"})
    assert redactor.redact(f"kim tried {LETTERS} on db") == "kim tried [REDACTED:environment] on db"


def test_an_ordinary_word_in_a_secret_variable_is_not_erased():
    words = (
        "postgres password changeme development administrator elasticsearch created_at my-secret-key userName 12345678"
    )
    environment = {f"A{number}_PASSWORD": word for number, word in enumerate([*words.split(), "1", "/srv/keys/a1"])}
    environment |= {"SORT_KEY": "order_id2", "SESSION_KEY": "shop-session-v2", "KEYBOARD": "dvorak-intl2"}
    environment |= {"PWD": "/tmp/tmp.Xa3fK9zQ1b", "GOOGLE_APPLICATION_CREDENTIALS": "/srv/a9Xk2Lq7Zp4Rt8Wv"}
    redactor, values = Redactor([], environment), list(environment.values())
    assert redactor.redact([f"<{value}>" for value in values]) == [f"<{value}>" for value in values]


def test_the_start_of_a_known_value_is_hidden_where_a_text_ends():
    redactor = Redactor([], {"A_TOKEN": GENERATED, "B_PASSWORD": "postgres-9x7Q"})
    texts = {"cut": f"It is {GENERATED[:12]}", "word": "It is postgres"}
    assert redactor.redact(texts) == texts | {"cut": "It is [REDACTED:environment]"}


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


def test_a_patch_loses_its_part_of_a_key():
    event = Event("tool_call", "t", patch=f"@@ -9,3 +9,0 @@\n-{KEY_LINES[0]}\n-{KEY_LINES[1]}\n-{armour('END')}\n")
    Redactor([], {}).redact_traces([Trace("t", "codex", [event])])
    assert event.patch == "@@ -9,3 +9,0 @@\n-[REDACTED:private-key]\n"


@pytest.mark.parametrize("pattern", ["(", "a*", "(?<=a)b"])
def test_a_bad_pattern_stops_the_import(trace, pattern):
    trace.write("evals/trace.yaml", {"redact": [pattern]})
    done = trace("import", trace.write("t.json", written("t")))
    assert (done.status, pattern in done.err, trace.store.exists()) == (2, True, False)


def jumbled(random):
    """Pieces of the samples, run together."""
    secrets = ["swordfish", "hunter22", LETTERS, GENERATED, "CUST-12", "[REDACTED:secret]", *TOKENS[:3]]
    pieces = random.choices([*PASSWORDS, *KEYS, *HARMLESS, *KEY_LINES * 9, *[armour("BEGIN"), armour("END")] * 9], k=4)
    texts = [piece.replace("§", random.choice(secrets))[random.choice([0, 0, 3]) :] for piece in pieces]
    text = random.choice(["", " ", "\n", "\\n", '"', ";", "\x1b[0m"]).join(texts)
    return random.choice([text, text, json.dumps(text), texts, {"password": texts[0], texts[1]: texts[2]}])


def test_a_second_redaction_changes_nothing():
    random, redactor = Random(0), Redactor([r"CUST-\d+", r"\b\d{3}\b"], {"A_TOKEN": LETTERS})
    trace = Trace("t", "codex", [Event("tool_call", "t", args={"a": jumbled(random)}) for _ in range(400)])
    redactor.redact_traces([trace])
    once = deepcopy(trace)
    redactor.redact_traces([trace])
    assert trace == once
    assert sum(bool(event.redactions) for event in trace.events) > 300


def test_the_quick_search_passes_over_nothing_that_the_finders_find():
    texts = [text.replace("§", secret) for text in (*PASSWORDS, *KEYS) for secret in ("hunter22", drawn(24, seed=9))]
    trace = Trace("t", "codex", [Event("message", "t", text=text) for text in texts])
    Redactor([], {}).redact_traces([trace])
    assert [event.text for event in trace.events] == list(map(Scanner(FINDERS).clean, texts))


def test_a_second_redaction_keeps_the_notes_and_adds_those_of_what_is_new():
    known = Event("tool_call", "t", output=f"DB_PASSWORD={GENERATED} CUST-1", extra={"cwd": "/"})
    unjudged = Event("tool_call", "t", output="[REDACTED:token]", redactions=1)
    trace = Trace("t", "codex", [known, unjudged])
    Redactor([], {}).redact_traces([trace])
    [first] = known.extra["secrets"]
    Redactor([r"CUST-\d+", "^[0-9a-f]{3}$"], {}).redact_traces([trace])
    assert (known.output, known.redactions) == ("DB_PASSWORD=[REDACTED:secret] [REDACTED:custom]", 2)
    assert [note["kind"] for note in known.extra["secrets"]] == ["secret", "custom"]
    assert (known.extra["secrets"][0], known.extra["cwd"]) == (first, "/")
    assert unjudged == Event("tool_call", "t", output="[REDACTED:token]", redactions=1)
