"""The notation of phrases, and the settings that add to them."""

import pytest

from tests.support.examples import bash, says, user, write, written
from tests.support.projects import add_greeting
from tracestore.query.sqltext import literal

# phrase: texts that have it, and texts that do not
NOTATION = {
    "go ahead": (["Go ahead.", "ok, GO AHEAD!", "(go ahead)"], ["ago ahead", "go aheads", "go, ahead"]),
    "error": (["an error.", "`error`"], ["error_code", "error-prone", "src/error.ts"]),
    "don't": (["don't", "dont", "Don\u2019t"], ["don"]),
    "(ship|send) [it|them] now": (["ship now", "send them now"], ["ship us now"]),
    "approv*": (["approved", "approval"], ["disapprove"]),
    "step #": (["step 12"], ["step two"]),
    "the * file": (["the a.ts file"], ["the file", "the very big file"]),
    "remove ... line": (["remove line", "remove a.ts, first line"], ["Remove it. Next line"]),
    "^stop": (["Stop it", "no, please stop", "Wait.\n- stop"], ["the bus stop"]),
    "no $": (["no", "well, no!", "no 👍"], ["no problem"]),
    "shall i ?": (["Shall I?", "Shall I edit a.ts now?"], ["Shall I. Why?"]),
    "fine $?": (["Fine?"], ["Fine.", "fine by you?"]),
    "<plain_yes> sir": (["yep sir"], ["no sir"]),
    "a+b": (["a+b"], ["aab"]),
    "да": (["Да!"], ["когда"]),
    "好的": (["那好的吧"], ["好"]),
}


def test_the_notation(trace):
    add_greeting(trace)
    trace.write("evals/rules/phrases/own.yaml", {f"k{number}": [phrase] for number, phrase in enumerate(NOTATION)})
    trials = [
        (f"k{number}", text, wanted)
        for number, (having, lacking) in enumerate(NOTATION.values())
        for wanted, texts in ((True, having), (False, lacking))
        for text in texts
    ]
    [found] = trace.rows("SELECT " + ", ".join(f"says({literal(text)}, '{kind}')" for kind, text, _ in trials))
    assert [trial for trial, said in zip(trials, found, strict=True) if said != trial[2]] == []


def test_each_exception_is_taken_out_before_the_match(trace):
    add_greeting(trace)
    trace.write("evals/rules/phrases/own.yaml", {"bad": {"phrases": "errors", "except": "no errors"}})
    query = "SELECT says('no errors no errors', 'bad'), says('no errors here, but errors there', 'bad')"
    assert trace.rows(query) == [(False, True)]


def test_the_settings_add_another_language(trace):
    asked = [user("Hinnat ovat väärin."), says("Odotan lupaasi.")]
    answers = {"yes": "Kyllä, tee se.", "no": "Kyllä, mutta ei vielä.", "english": "yes"}
    trace.add(*(written(name, *asked, user(answer), write("a.ts")) for name, answer in answers.items()))

    def passing():
        return {name for name, result in trace.results("--rule", "approval-gate").items() if not result["violations"]}

    assert passing() == set()
    phrases = {"request": "odotan lupaasi", "agreement": ["^kyllä", "tee se"], "refusal": "ei vielä"}
    trace.write("evals/trace.yaml", {"phrases": phrases})
    assert passing() == {"yes", "english"}


@pytest.mark.parametrize(
    ("phrases", "message"),
    [
        ({"agreemnt": "ja"}, "Did you mean 'agreement'?"),
        ({"agreement": "(ja|jo"}, "trace.yaml: the phrase '(ja|jo' lacks a )"),
        ({"agreement": "ja]"}, "has a stray ]"),
        ({"agreement": "[ja]"}, "no word that must be there"),
        ({"agreement": "?"}, "no word that must be there"),
        ({"agreement": "<plain_ye> doch"}, "Did you mean 'plain_yes'?"),
        ({"agreement": "<agreement>"}, "part of itself"),
        ({"agreement": {"phrase": "ja"}}, "Did you mean 'phrases'?"),
    ],
)
def test_a_broken_phrase_is_an_error(trace, phrases, message):
    add_greeting(trace)
    trace.write("evals/trace.yaml", {"phrases": phrases})
    done = trace("evaluate")
    assert done.status == 2
    assert message in done.err


def test_a_rule_that_names_an_unknown_kind_is_an_error(trace):
    add_greeting(trace)
    trace.write("evals/rules/r.sql", "SELECT trace_id FROM messages WHERE says(text, 'refusl')")
    done = trace("evaluate")
    assert done.status == 2
    assert '"refusal"' in done.err


def test_a_phrase_for_a_command_may_name_it_by_its_path(trace):
    trace.add(written("t", bash("./gate.sh"), bash("timeout 9 tools/gate.sh -q"), bash("just gate.sh")))
    trace.write("evals/trace.yaml", {"phrases": {"checking_command": ["^./gate.sh"]}})
    assert trace.rows("SELECT checks FROM shell_commands ORDER BY seq") == [(True,), (True,), (False,)]
