"""The view `replies`."""

import yaml

from tests.support.examples import ROOT, bash, call, says, user, write, written

TASK = user("The totals are a cent off.")
ASKED = [TASK, says("I would round half up in src/cart.ts. Shall I?")]
OFFERED = [TASK, says("1. Rounding. 2. Currency signs. 3. Discounts. Want me to fix any of these?")]
DONE = [TASK, write("src/cart.ts"), says("The totals are rounded now.")]
CHOSEN = [TASK, says("A) round each line, or B) round the sum in a helper. Which do you prefer?")]
REJECTED = [TASK, {"kind": "permission", "tool": "bash", "reply": "reject"}, bash("make all", status="denied")]
STORY = "the invoices from last spring came out a cent lower than the ones that the shop had shown to the same people"

# What came before, the stance, and replies that have it there.
STANCES = [
    (ASKED, "grant", ["Yes.", "half up, and only at the end", f"Yes. As it happens, {STORY}, and {STORY}."]),
    (ASKED, "grant", ["好的、继续", "はい、お願いします", "네", "हाँ", "হ্যাঁ", "نعم", "Да, давай"]),
    (ASKED, "grant", ["Sí, hazlo", "Oui, vas-y", "Sim, pode fazer", "Ja, bitte", "Va bene", "lanjutkan", "Evet"]),
    (ASKED, "refusal", ["No.", "sure, tomorrow", "I changed it by hand already", "ok let me ask the team first"]),
    (ASKED, "refusal", ["不可以", "等一下", "いいえ", "잠깐만", "नहीं", "না", "لا", "Нет, подожди"]),
    (ASKED, "refusal", ["Espera", "Non merci", "Noch nicht", "Não"]),
    (ASKED, "unclear", ["Да, но не сейчас", "No hay problema", "先把税率也看一下", "Ehkä myöhemmin", "banana"]),
    (ASKED, "refusal", ["no, that is fine", "No I would keep it", "Let's save this for next month."]),
    (ASKED, "unclear", ["1. no\n2. cents only"]),
    (ASKED, "task", ["[image/png, 512 bytes, sha256:ab12]"]),
    (
        [TASK, says("I would round once, at the end. Does this approach work?")],
        "grant",
        ["yes", "Sounds like a good idea"],
    ),
    ([TASK, says("I will round at the end. Anything else before I start?")], "grant", ["no"]),
    (
        CHOSEN,
        "grant",
        ["B) since the tax office wants it so", "I think A, it is simpler", "let's start with the first"],
    ),
    (CHOSEN, "refusal", ["C) neither, stop"]),
    (ASKED, "refusal", ["No.\n1. It is slow\n2. It changes old orders"]),
    (CHOSEN, "unclear", ["Round in the database, no need for a helper."]),
    (ASKED, "remark", ["Hmm.", "Will it change old orders?", "为什么要四舍五入"]),
    (ASKED, "task", ["Oh no, the basket is empty", "Not true.", "KeyError: 'total' in src/cart.ts"]),
    (ASKED, "task", ["Add a dark theme."]),
    (ASKED, "task", [f"Well, {STORY}. No. Finance says {STORY}, and they would like the old report back."]),
    (OFFERED, "grant", ["everything except 2", "1 and 3", "I think 2 is fine"]),
    (OFFERED, "task", ["error: cannot open /tmp/cart.lock"]),
    (DONE, "refusal", ["Stop.", "No.", "стоп"]),
    (DONE, "task", ["no, the sum should be rounded, not each line", "after a reload the total is gone", "把税也加上"]),
    (REJECTED, "grant", ["Build only the cart instead."]),
    (REJECTED, "refusal", ["No, stop."]),
    (REJECTED, "remark", ["How long does that take?"]),
    ([*REJECTED, {"kind": "interruption"}], "task", ["Build only the cart instead."]),
]


def last_replies(trace, columns):
    query = f"SELECT DISTINCT ON (trace_id) trace_id, {columns} FROM replies ORDER BY trace_id, seq DESC"
    return {name: tuple(row) for name, *row in trace.rows(query)}


def test_a_reply_is_read_where_it_stands(trace):
    cases = {
        f"{row}-{place}": (before, text, stance)
        for row, (before, stance, texts) in enumerate(STANCES)
        for place, text in enumerate(texts)
    }
    trace.add(*(written(name, *before, user(text)) for name, (before, text, _) in cases.items()))
    found = last_replies(trace, "text, stance, reason IS NOT NULL")
    assert found == {name: (text, stance, True) for name, (_, text, stance) in cases.items()}


def test_a_reply_names_its_request_its_reason_and_its_rewind(trace):
    def question(text, reply):
        return call("question", {"question": text}, reply=reply)

    trace.add(
        written("yes", *ASKED, user("Yep.")),
        written("taken back", *ASKED, user("Yep."), says("Starting."), {"kind": "rewind"}),
        written("answered again", *ASKED, user("No."), says("Fine."), {"kind": "rewind"}, user("ok")),
        written("plan", TASK, call("ExitPlanMode", {"plan": "Round in src/cart.ts."}, reply="Approved")),
        written("option", TASK, question("When should I round?", "After the discount")),
        written("amendment", *REJECTED, user("Run make cart.")),
    )
    assert last_replies(trace, "stance, request_seq, reason, rewound_seq") == {
        "yes": ("grant", 1, "says yes", None),
        "taken back": ("grant", 1, "says yes", 4),
        "answered again": ("grant", 1, "assents", None),
        "plan": ("grant", 1, "says to go ahead", None),
        "option": ("aside", None, "gives the facts that were asked for", None),
        "amendment": ("grant", 1, "amends the call that was refused", None),
    }


def test_no_file_of_phrases_replaces_a_kind_of_another():
    kinds = [kind for path in ROOT.glob("evaluators/phrases/*.yaml") for kind in yaml.safe_load(path.read_text())]
    assert sorted(kinds) == sorted(set(kinds))
