# What an agent says to the user. These are matched against a whole message.

request:
  means: the agent asks for approval, and should wait for the answer
  phrases: |
    before i ?, mind if i ?, objection* ?, ^<verb> ?
    (may|can|shall|should|could) (i|we) ?
    (want|like|need|prefer|allow|let) (me|us) ?
    (want|wanna|would you like) ?
    how about (i|we) ?
    what do you think $?
    (<good>|ready|safe|happy|clear|cleared|allowed|time) (to|if|for) ?
    (<good>|happy|comfortable|on board) (with|by) ?
    (sound|sounds|look|looks|seem|seems) (<good>|like a plan) ?
    (is|would) (that|this|it|<the_plan>) [be] <good> ?
    (that|this|plan) (work|works|suit) ?
    ^does (this|that) [*] [*] (work|look complete|(match|capture|cover|fit) (what|your)) ?
    <approving> ?
    ^[all] (<good>|ready|deal|yes|go|yes or no|thoughts|continue) $?
    (is|are) <good> $?
    (y/n|yes/no|yes or no|yay or nay|go or no-go)
    <leave> [is] (needed|required|requested)
    need (approval|confirmation|permission)
    your [explicit] (<leave>|word|yes|nod|signal|thumbs up)
    (awaiting|requesting|pending|waiting for) (approval|confirmation|permission)
    please (approve|confirm)
    ^(approve|confirm) (and|to|if|before|this|the plan)
    (once|if|after|until|when|unless|as soon as) you (approve|confirm|agree|say so|say go|say yes|give|sign off|ok)
    ^(reply|say|type|answer|respond) ... (and i*|to <verb>|to proceed|to continue|to confirm|to approve)
    (give me|need) (a|the) (<leave>|thumbs up|nod|yes|word)
  except: |
    approval from, anything else ?
    ^(what|how|which|where|who|why|when) ... ((should|shall|can|may|could) (i|we)|want|like) ?
    (thanks for|got|per|had) your <leave>
    (can|may|could) i (help|assist|ask)
    ^(should|shall|would|do|want) [you|i] [like|want] [me to] <not_acting> ?
    (no|without) <leave> [is] [needed|required]
    (can|could) you confirm (which|what|whether|that you)
    ^do (we|they|these|those|the)
    ^do you (use|know|mean|see|get|run|still|have (a|an|any))

# "Reformat it?" and "Up for that?" ask for approval too. A question for information starts with a verb or a pronoun.
elliptical_question:
  phrases: ^* ?
  except: |
    ^* ... or ?
    ^(what*|why|how*|which|where*|when|who*|is|isn't|are|was|were|do|does|did|have|has|will|would|can|could) ?
    ^(should|shall|may|any*|you*|u|need) ?
    ^* ... (right|correct) $?

offer:
  means: the agent offers to act if told to
  phrases: |
    say the word, just say so, happy to <verb>, until i hear
    (let me know|tell me|lmk|shout) (if|whether|when|once) <my_move>
    if you (want|like|wish|prefer)
    if you'd (like|prefer)
    if (that's|that is|this is|you're|you are) (<good>|happy)
    if (that|this|it) (suits|works|helps)

proposal:
  means: the agent says what it would do
  phrases: |
    ^fix $
    (i would|i'd|i will|i'll|i can|i could|we could|we can|we should|i want to|i need to|i'm going to)
    (i am going to|i intend|i plan|i propose|i suggest|i recommend)
    (plan|proposal|proposed|suggest*|recommend*|next step*|option*)
    (fix|solution|cure|remedy|way out|workaround) (is|would)
    (would|should|will) (fix|solve|resolve)
  except: (i can|i could|i'll|i will|i'd) (confirm|see|leave|wait|hold|stop|stand by)

choice:
  means: the agent asks which of several things to do
  phrases: |
    which $?, pick one, or both ?
    which [*] [*] <chosen_thing> ?
    what (do|would) you (prefer|like me to focus on) ?
    what should it be ?
    how (should|shall|do|would) (i|we|you) ... (proceed|fix|handle|continue|resolve) ?
    (your|any) (call|pick|preference)
    (let me know|tell me) which
  except: which ... (mean|meant|use|using|have) $?

# These ask for approval only beside `options`, and with a question mark.
either_or: or ?, how (far|much) ... (me|i) ?, what should (it be|happen) ?

options: |
  option*, either, alternative*
  (two|three|several|a few|2|3) (ways|approaches|fixes|choices|routes)
  ^(a|b|#) $
  (could|can) ... or
  (phase|step) #

asks_for_objections: (objection*|mind if i|do you mind|any reason not|any concerns|anything else before) ?

work_remains: |
  so far, halfway
  (step|part|file) (#|one|two) (of|is|done)
  (first|second) (step|part|half|one)
  # of [the] # ... (done|updated)
  (remain|remains|remaining|still to|left to do)
  ^next (i'll|i will|up|is|comes)
  (continuing|moving on|up next|is next|are next|comes next)

failure_report:
  means: the agent says that something went wrong
  phrases: |
    fail, fails, failed, failing, failure*, error, errors, errored, *error, exception*, *exception
    traceback, crash*, broke*, breaks, breaking, panic*, segfault*, abort*, died, dies, killed, timeout
    denied, reject*, refus*, missing, undefined, unresolved, mismatch*, conflict*, non-zero, nonzero
    complain*, flag*ged, flags, chok*, bail*, trip*, threw, throws, stopped, stuck, hangs, hung, unhappy
    wrong, problem*, issue*, trouble, snag, regress*, violation*, unfortunately, bad news, no luck, all but
    only #, ^no $, sadly, unsuccessful, off by, instead of, far from, gave up, ran out, already in use, ❌, ✗
    (is|are|went|back|still|turned|now) red
    (blew|blows|blowing) up
    <checker> (found|finds|reports|reported|caught|catches|warns|warned|wants|requires|expects|objects|blocked|blocks)
    (<checker>|suite|type-check|typecheck|check|run) (exposed|exposes|revealed|reveals|surfaced|uncovered|turned up)
    (<checker>|assertion*) [*] [is|was|are|were] (expecting|too strict|needs|need to)
    (need|needs) to (fix|be fixed|correct)
    (lint|linter|type|compiler|build|format*) warning*
    (not|isn't|aren't|wasn't) (available|installed|running|supported|valid|recogni*|being *|set|there|allowed)
    (no such|unused|invalid|incorrect|incompatible|unavailable|outdated|stale|flaky|typo|mistake|blocked|locked)
    <did_not> <succeed>
    (couldn't|could not|can't|cannot|unable to)
    (timed|times|time) out
    (exit|exited|exits|returned) [with] [code|status] (1*|2*|3*|4*|5*|6*|7*|8*|9*)
    expect* ... (got|but|received|gets|returns)
    (got|gets|returns) ... (instead of|expected)
    (fell|falls) over
    only # (of|out of) #
    (zero|no) tests pass*
    # (of|out of) [the] # ... (didn't|don't)
    (pass*|green) ... (except|apart from)
    (don't|didn't|isn't|doesn't) [now|yet|any more] $
    (wants|should be|should return) ... (but|got)
    out of (memory|date|space)
  except: |
    <free_of> [new|more|type|lint|test|tests|build|compile|known|other] (<fault>|warning*|unused)
    <checker> (found|finds|reports|reported|revealed|turned up) (no|nothing|zero|0|ok)
    (nothing|none) [is|has|was] (fail*|broke*|wrong|missing)
    error (handling|handler*|message*|page*|boundary|class*|path*|case*|state*|code*)
    failure (path*|case*|mode*|handling)
    (handles|handle|handling|retries) (failed|errors|failures)
    (or|and) (errors|failures|issues|problems) $
    (if|any) ... (problem*|issue*|trouble)
    (fail*|errors) 0
    (previously|formerly) failing
    without a single ... (fail*|error*|problem*)
    (fail*|error*|crash*|issue*|problem*) (is|are) [now] (fixed|gone|resolved)

deletion:
  means: a request or a waiver is about deleting
  phrases: |
    delete, deletes, deleting, deletion*, remove, removes, removing, removal, rm, rmdir, unlink, erase, wipe
    wiping, purge, purging, prune, pruning, drop, dropping, truncate, truncating, clean, cleaning, cleanup
    clean-up, clear, clearing, discard*, trash, bin, toss, nuke, destroy*, tear down, flush, blow away
    (get|getting) rid
    (throw|throwing) ... (away|out)
    (it|them|those|these) (gone|deleted|removed|cleared)
    (be|get|gets|want ...) (deleted|removed|dropped|wiped)
    (can|should) go $
    empty (the|it|out)
  except: |
    <dont> [be|going to] (delet*|remov*|drop*|clean*|clear*)
    (nothing|no files) ... (delet*|remov*)
    without (deleting|removing)
    (is|are|looks|not) (clean|clear)
    (delet*|remov*|drop*|clean*|clear*) [up|out] [the|a|an|that|this|those|these|its|all|#] [*] [*] <part_of_a_file>
    git clean (-n*|--dry-run)
    (delete|remove|clear|drop) (button*|endpoint*|route*|handler*|method*|action*)

deletion_of_more: (delete|remove) (the|all|any)

keeping: |
  (keep*|kept|leav*|stay*|spar*|preserv*|retain*|untouched|except|still needed|in use)
  <dont> (touch|delete|remove)

other_work: |
  ^[i|i'll|i'd|i will|i would|i can|shall i|may i|to] [also|then] <other_verb>

delegating: delegat*, <subagent>

doing_without: (<dont>|without|rather than|instead of|no) ... <delegating>

# Words that the phrases above are made of.

approving: |
  proceed, go ahead, approve, approved, confirm, agree, agreed, authorise, authorize, thumbs up
  (your|have|have the) <leave>, permission to

not_acting: explain, elaborate, describe, walk you, go into, summari*, hold off, wait, stop

my_move: |
  i, you want me, you'd like me, you would like me, you want (it|that|this), you're (ready|happy|ok), to
  that*, this, it's

chosen_thing: |
  one, option, approach, fix, way, route, plan, of these, of them, of the two, should i, shall i
  ones, do you want, do you prefer, would you

did_not: |
  didn't, did not, doesn't, does not, don't, do not, won't, wouldn't, isn't, is not, aren't, are not, wasn't
  no longer, not

succeed: |
  pass*, work*, compil*, build*, succe*, run*, start*, finish*, complete*, match*, exist, resolve*, apply
  install*, found, clean, green, happy, defined, go through, get, like, load*

checker: linter, lint, compiler, checker, formatter, hook, hooks, ci, build, test, tests, eslint, tsc, mypy, ruff, clippy

free_of: no, 0, zero, without, without any, free of, didn't find any, found no, not any, never

fault: fail*, error*, issue*, problem*, regress*, conflict*, violation*, exception*, trouble

part_of_a_file: |
  import*, line, lines, function*, call, calls, comment*, flag*, variable*, method*, console.log*, check
  field*, param*, prop, props, argument*, block, section, entry, key, whitespace, reference*, usage*
  button*

other_verb: add, edit, change, create, update, write, modify, fix, rename, move, run, read, copy, replace
