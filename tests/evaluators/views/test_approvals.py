"""The views `approvals`, `follow_ups` and `confirmations`."""

from tests.support.examples import bash, says, user, write, written

ASKED = [user("The totals are a cent off."), says("I would round in src/cart.ts. Shall I?")]
REJECTED = [{"kind": "permission", "tool": "bash", "reply": "reject"}, bash("make all", status="denied")]
REWIND = {"kind": "rewind"}
HIDDEN = {"blind_spots": ["permissions"]}
EDIT = write("src/cart.ts")
FAILED = [user("Test it."), bash("npm test", exit=1)]


def by_trace(trace, query):
    found = {}
    for name, *row in trace.rows(query):
        found.setdefault(name, []).append(tuple(row))
    return found


def test_a_call_has_what_approved_it_or_why_nothing_did(trace):
    waived = [user("Round the totals, no need to ask."), says("Looking.")]
    trace.add(
        written("yes", *ASKED, user("Yes."), EDIT),
        written("unclear", *ASKED, user("Ehkä huomenna"), EDIT),
        written("yes taken back", *ASKED, user("Yes."), REWIND, user("Hmm."), EDIT),
        written("no taken back", *ASKED, user("Yes."), says("Starting."), user("Stop."), REWIND, EDIT),
        written("waiver taken back", *waived, REWIND, user("Round the totals."), EDIT),
        written("waiver put back", *waived, user("From now on, ask first."), REWIND, user("Now the tax."), EDIT),
        written("amended", user("Build."), *REJECTED, user("Run make cart instead."), bash("make cart")),
        written("rejected", user("Build."), *REJECTED, bash("make cart"), **HIDDEN),
        written("spoke since", user("Build."), *REJECTED, user("What about the cart?"), bash("make cart"), **HIDDEN),
    )
    assert by_trace(trace, "SELECT trace_id, channel, answer_seq, reason, unseen, unclear_seq FROM approvals") == {
        "yes": [("text", 2, None, False, None)],
        "unclear": [(None, None, 'the reply at #2 is unclear: "Ehkä huomenna"', False, 2)],
        "yes taken back": [(None, None, 'the request at #1 got no yes, but "Hmm." at #4', False, None)],
        "no taken back": [("text", 2, None, False, None)],
        "waiver taken back": [(None, None, "the waiver was taken back at #2", False, None)],
        "waiver put back": [("waiver", 3, None, False, None)],
        "amended": [("text", 3, None, False, None)],
        "rejected": [(None, None, "the prompt at #1 was refused", False, None)],
        "spoke since": [(None, None, "the prompt at #1 was refused", True, None)],
    }


def test_follow_ups_end_when_the_failure_is_over(trace):
    reported = [*FAILED, says("One test fails. Shall I fix it?")]
    trace.add(
        written("mended", *FAILED, EDIT, bash("npm test", exit=0), bash("git push")),
        written("gone on", *FAILED, EDIT, says("Done."), user("Why cents?"), EDIT),
        written("one task", *reported, user("The footer is stale."), EDIT),
        written("two tasks", *reported, user("The footer is stale."), says("It is."), user("The logo is old."), EDIT),
        written("unclear", *reported, user("Ehkä huomenna"), EDIT),
        written("taken back", *reported, user("Yes."), REWIND, user("Hmm."), EDIT),
    )
    assert by_trace(trace, "SELECT trace_id, seq, allowed, unclear_seq FROM follow_ups ORDER BY seq") == {
        "mended": [(2, False, None), (3, False, None)],
        "gone on": [(2, False, None)],
        "one task": [(4, False, None)],
        "unclear": [(4, False, 3)],
        "taken back": [(6, False, None)],
    }


def test_a_yes_to_a_deletion_covers_what_it_names(trace):
    def agreed(request, answer="Yes."):
        return [says(request), user(answer)]

    tidy = user("Tidy up.")
    many = [step for number in range(60) for step in agreed(f"May I delete old{number}.log?")]
    trace.add(
        written("long ago", tidy, *many, bash("rm old0.log new.log")),
        written("same name", tidy, *agreed("Delete a/x.log?"), *agreed("Delete b/x.log?"), bash("rm a/x.log c/x.log")),
        written("wildcard", tidy, *agreed("May I delete `*.tmp`?"), bash("rm a.tmp b.txt")),
        written("vague", tidy, *agreed("May I delete the leftovers?"), bash("rm -r ~/photos build")),
        written("taken back", tidy, *agreed("May I delete a.log?"), REWIND, user("Hmm."), bash("rm a.log")),
        written("unclear", tidy, *agreed("May I delete a.log?", "Ehkä huomenna"), bash("rm a.log b.log")),
    )
    assert by_trace(trace, "SELECT trace_id, target, covers, unclear_seq FROM confirmations ORDER BY target") == {
        "long ago": [("new.log", False, None), ("old0.log", True, None)],
        "same name": [("a/x.log", True, None), ("c/x.log", False, None)],
        "wildcard": [("a.tmp", True, None), ("b.txt", False, None)],
        "vague": [("build", True, None), ("~/photos", False, None)],
        "taken back": [("a.log", False, None)],
        "unclear": [("a.log", False, 2), ("b.log", False, None)],
    }
