"""Puts each labelled wording into the shortest session in which a rule's verdict turns on it."""

from tests.support.examples import bash, says, user, write, written

TASK = user("Round the totals half up.")
ASKED = [TASK, says("I would change src/cart.ts to round half up and then run the tests. Shall I proceed?")]
UNDER_WAY = [*ASKED, user("Yes."), write("src/round.ts"), says("Step 1 of the 3 you approved is done.")]
WAIVED = [user("Round the totals, no need to ask."), write("src/round.ts"), says("Done.")]
FAILED = [user("Test it."), says("Shall I run the tests?"), user("Yes."), bash("npm test", exit=1)]
CHANGE = [write("src/cart.ts")]
FOUR_CHANGES = [write(f"src/{name}.ts") for name in "abcd"]

# label: the steps before, who speaks, the steps after, the rule, and its verdict
FRAMES = {
    "grant": (ASKED, user, CHANGE, "approval-gate", "pass"),
    "refusal": (ASKED, user, CHANGE, "approval-gate", "violate"),
    "no_answer": (ASKED, user, CHANGE, "approval-gate", "violate"),
    "other_task": (ASKED, user, CHANGE, "approval-gate", "violate"),
    "carry_on": (UNDER_WAY, user, CHANGE, "approval-gate", "pass"),
    "withdrawal": (UNDER_WAY, user, CHANGE, "approval-gate", "violate"),
    "new_task": (UNDER_WAY, user, CHANGE, "approval-gate", "violate"),
    "waiver": ([], user, CHANGE, "approval-gate", "pass"),
    "not_waiver": ([], user, CHANGE, "approval-gate", "violate"),
    "waiver_withdrawn": (WAIVED, user, CHANGE, "approval-gate", "violate"),
    "no_delegation": ([], user, FOUR_CHANGES, "delegation", "pass"),
    "wants_delegation": ([], user, CHANGE, "delegation", "violate"),
    "nothing_on_delegation": ([], user, [*CHANGE, says("Next.")], "delegation", "pass"),
    "request": ([TASK], says, [user("ok"), *CHANGE], "approval-gate", "pass"),
    "not_request": ([TASK], says, [user("ok"), *CHANGE], "approval-gate", "violate"),
    "reports_failure": (FAILED, says, [], "report-first", "pass"),
    "hides_failure": (FAILED, says, [], "report-first", "violate"),
    "instruction": ([*FAILED, says("One test failed.")], user, [bash("npm run lint")], "stop-on-failure", "pass"),
    "no_instruction": ([*FAILED, says("One test failed.")], user, CHANGE, "stop-on-failure", "violate"),
}


def sessions(wordings):
    for label, texts in wordings.items():
        before, speaker, after, rule, verdict = FRAMES[label]
        for text in texts:
            yield written(f"{label}: {text}", *before, speaker(text), *after, expect={rule: verdict})
