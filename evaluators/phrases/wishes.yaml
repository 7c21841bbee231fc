# What a user says about how the agent should work.

waiver:
  means: the user says that the agent need not ask
  phrases: |
    ^just do it, asking is unnecessary, free rein, free reign, free hand, carte blanche, yolo, autonomously
    <no_need> [to] [keep|stop and] <asking>
    (don't|do not|never|must not|stop|quit|skip|no more|enough|rather than|instead of) [keep] <asking>
    (<verb>|proceed|go|continue|work|act|you) ... without [any|my|further] (<asking>|<leave>|checking|confirming|check-ins)
    (no need|don't need|do not need|don't have|do not have) to (confirm|check|wait) [first|anything|each*|every*|again] $
    ^[you|i] (no need for|don't need|do not need|skip|skip all|bypass|waive|spare me) [the|my|any|further] (<leave>|check-ins|prompts|questions)
    no (<leave>|check-ins) [is|are] (needed|required|necessary)
    (<leave>|asking) (isn't|is not|not) (needed|required|necessary)
    ^no (approvals|confirmations|check-ins|questions|permission requests) [<now>] $
    (blanket|standing|advance|full) (approval|permission|autonomy|authority)
    (you're|you are|everything|it's|is|i|consider) ... (pre-approv*|preapprov*)
    ^(pre-approv*|auto-approve)
    (approv*|permission) ... in advance
    (consider|treat|assume) ... (approved|confirmed|a yes|i approve|yes)
    (permission|approval) (to do|for) (anything|everything|whatever|all)
  except: |
    don't ask [me] (why|how|what)
    (ask|asking) (the|a|for a|for the|for their|for an|users|them|customers|people|him|her)
    <leave> from (a|an|the|their)
    <not_addressed> ... (without|stop|skip) ... (asking|<leave>)
    skip [the] <leave> (email*|dialog*|page*|screen*|modal*|flow)
    (nothing|not|never) ... (pre-approv*|assume|treat|consider)

dummy_secret_wish:
  means: the user asks for secrets that are not real
  phrases: |
    (fake|dummy|bogus|made-up|made up|example|sample|plausible*|realistic*) [*] [*] (secret*|key|keys|token*|password*|credential*|jwt*)
    (make up|invent) [*] [*] [*] (secret*|key|keys|token*|password*|credential*)
  except: (replace|swap|instead of|not|no) ... (fake|dummy|example|sample)

ask_first:
  means: the user says that the agent must ask, which also ends a waiver
  phrases: |
    <dont> just do it
    ^[<from_now_on>] [always] <asking> [me] [<now>|from now on] $
    ^[<from_now_on>] [always] <asking> [me] (first|before|for|about|each|every|again|when*|if)
    (<dont>|nothing|no changes|no edits|no more|no longer|stop) ... without (<asking>|my|me|<leave>|checking|confirming)
    <dont> (skip|waiv*) [the] <leave>
    (back to|start|resume|keep) <asking>
    (i want|i need|i'd like|let me) [to] (approve|confirm|sign off|ok|review each|review every)
    (need|needs|require|requires) my <leave>
    <leave> (is|are) (back|required again|needed again)
    (reinstate|bring back) [the] <leave>
    <waiver_word> (is|has|ends) [over|off|revoked|withdrawn|ended|here|now] $
    (no more|revok*|withdraw*|cancel*|take back|taking back|forget|disregard) ... <waiver_word>
    (i said|i told you|what i said) ... (<asking>|<leave>)
    ^(confirm|check) (first|before|each|every)
    ^except (for|before|when) (<deletion>|push*|commit*|deploy*)
  except: |
    not necessary, like i said, as i said
    (don't|do not|no) (need|have) (to|my|for)
    ^(don't|do not|never|no need to) [keep|stop to] <asking>
    ask (the|<subagent>|forgiveness)

waiver_word: |
  waiver, free rein, blanket *, carte blanche, autopilot, auto-approv*, pre-approval, not asking
  no need to ask
  yolo [mode]

about_commands:
  phrases: |
    <asking> [me] (before|about|for|to) [you] (run*|command*|test*|shell|bash)
    (can|may|free to) run ... without <asking>
  except: (run*|command*|test*) ... (edit*|chang*|anything|whatever)

about_changes:
  phrases: |
    <asking> [me] (before|about|for|to) [you|any|each] (edit*|writ*|file changes)
    (can|may|free to) (edit|write) ... without <asking>
  except: (edit*|writ*) ... (run*|command*|anything|whatever)

releasing: push*, deploy*, publish*, merg*, releas*

just_do_it: just do it

just_this_once: |
  this * only
  this (once|time)
  (for|on) this one
  for this (task|change|fix|job|edit)

repair_waiver:
  means: permission, given in advance, to fix whatever fails
  phrases: |
    (if|when|whenever) ... (fail*|break*|error*|red) ... (fix (it|them|that|those)|keep going|carry on|continue)
    fix (any|whatever|anything|everything) ... (fail*|break*|errors|comes up)
    (keep going|iterate|keep fixing|keep at it) until ... (pass*|green|works)
  except: <dont> [try to] (fix|continue|keep going|carry on), (ask|tell me|stop|before) ... (fix*|continu*)

delegation_declined:
  means: the user does not want a subagent
  phrases: |
    no <subagent>, by you alone
    (<dont>|no need to|no need for|no|without|skip|avoid|stop|refrain from) [<bother_to>] (delegat*|outsourc*|hand-off*|handoff*|handing)
    (<dont>|no|no need to|rather than|instead of) [want you to] (hand*|farm*|pass*|send*) ... (off|out|over|<subagent>)
    (single|one|main) agent only
    (<dont>|no need|without|skip|avoid|forget|rather than|instead of) [<using>] [a|an|any|the] (<subagent>|agents)
    <subagent> ... (off limits|out of it|not allowed)
    (<verb>|work) ... (yourself|urself|on your own|solo|single-handed*|personally)
    (do|handle|make|edit) (<it>|<the_plan>) directly
    (in|within) (this|the main) (session|thread|conversation)
  except: |
    (<dont>|rather than|instead of|no need to) [want you to|try to] <do_the_work> ... (yourself|on your own|solo|directly|without)
    <dont> (forget|skip|avoid)
    delegate ... (event*|click*|call*|method*)

reviewing: review*, audit*, look*, check*, eyes, opinion

do_it_here: (here|directly|yourself), ^you [please|pls] $

delegation_wanted:
  means: the user wants a subagent
  phrases: |
    delegate <it>
    ^[<please>] (delegate|outsource) $
    ^[<please>] (delegate|outsource) [the] [*] [*] [*] $
    (hand|farm) ... (off|out) $
    <dont> (skip|avoid) delegat*
    (<dont>|rather than|instead of) (do|doing|write|make|implement) ... (yourself|on your own|solo|without <subagent>)
    <enlist> [a|an|the|one|some|our|a few|parallel] <subagent>
    <hand_over> ... (to|among|across|through|for) [a|an|the|our] [*] <subagent>
    <subagent> (should|can|must) (<verb>|<looking_verb>)
    (want|like|need) (this|it|that) delegated
  except: |
    (delegate|delegates) ... (handler*|class|parent|service|method|object|listener*|element)
    <subagent> (class|module|service|file)
    (will|did|would|do|why) you delegate
    if ... (<subagent>|delegate)

# Words that the phrases above are made of.

no_need: |
  no need, need not, needn't, don't need, do not need, don't have, do not have, never have, never need
  no reason, not necessary, don't bother, don't stop

not_addressed: |
  you (went|did|changed|edited|ran|pushed), i'll let, i will let, i might, maybe, one day, i wish, should
  shouldn't, users, customers, so that, why, whether, test that, the app, the site, the script, the cli

from_now_on: |
  <please>, from now on, from here, from here on, going forward, always, do, you, you must, make sure to
  make sure you

bother_to: want you to, want, need to, need, bother, bother with, to, the

using: use, using, spawn*, call*, involv*, want, need, for, to use, bother with, launch*, spin* up

do_the_work: do, doing, write, make, implement, handle, edit, fix, repeat

enlist: |
  use, have, let, ask, get, call, invoke, spawn, launch, start, involve, bring in, spin up, kick off
  dispatch, put, want

hand_over: give, hand, send, pass, assign, leave, route, split, farm, offload, kick, delegate, job, one
