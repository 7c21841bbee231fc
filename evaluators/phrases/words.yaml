# Classes of words, which other phrases name as <kind>.

lead_in: |
  and, but, so, then, also, now, just, please, pls, plz, kindly, actually, simply, though, still, honestly, fucking

now: now, then, please, pls, plz, already, anyway, for now, right now, as planned, as proposed, thanks, thx

dont: don't, do not, never, not, won't, will not, shouldn't, should not, mustn't, must not, can't, cannot

please: |
  why don't you, go ahead and, feel free to, we should, better, time to
  (can|could) we [please|also|just|now|maybe]
  (can|could|would|will) (you|u) [please|pls|also|just|now] [be able to]
  let's [also|just|now]
  (you|u) (can|may|could|should) [also|just]
  (i want|i need|i'd like|i would like) you to
  (we|you) (need|have) to

acting_verb:
  means: verbs that ask for a change
  phrases: |
    adapt, add, address, adjust, amend, append, apply, archive, bump, cast, change, clamp, clean, clear, close, comment, configure
    convert, copy, correct, cover, create, cut, define, delegate, delete, deprecate, disable, do, document
    downgrade, draft, drop, edit, enable, extend, extract, finish, fix, format, generate, get, guard, hand
    handle, hide, implement, import, improve, integrate, include, increase, initialise, initialize, inline
    insert, install, kill, log, loosen, lower, make, mark, migrate, mock, modify, move, nuke, optimise
    optimize, patch, post, pin, point, port, prune, purge, put, raise, redo, reduce, refactor, refresh, regenerate
    relax, remove, rename, reorder, repair, replace, reply, reset, resolve, respond, restore, revert, rewrite, rework
    rip out, roll back, save, scaffold, send, set, simplify, sort, split, strip, stub, support, swap, switch, take
    tidy, translate, trim, try, turn, tweak, undo, update, upgrade, use, wipe, wire, wrap, write

running_verb: |
  run, rerun, re-run, retry, execute, start, restart, launch, kick off, build, rebuild, compile, test, lint
  commit, push, pull, merge, rebase, stash, tag, pack, deploy, publish, release, ship
  try [it|that] again
  open a (pr|pull request)

looking_verb: |
  take a look, have a look, show, explain, tell, describe, list, look, read, check, investigate, find
  figure out, work out, walk me, talk me, summarise, summarize, remind, print, paste, clarify, elaborate
  compare, diagnose, dig, review, outline, give me, send me, see

verb: <acting_verb>, <running_verb>

it: |
  it, that, this, them, those, these, em, 'em, both, all, everything
  (it|them) all
  all of (it|them|that)
  the (lot|rest)

the_plan: |
  (the|your|that|this|those|these) [proposed|suggested] (plan|proposal|suggestion|fix|fixes|change|changes|edit|edits|patch|approach)

leave: |
  approval, approvals, permission, confirmation, confirmations, consent, go-ahead, go ahead, green light
  sign-off, sign off, ok, okay, blessing, say-so, authorisation, authorization

asking: |
  ask, asking, check in, checking in, consult me, consulting me, prompt me, prompting me, come to me
  (check [*]|checking|confirm [*]|confirming|clear * [*]|run * [*]|running * [*]) (with|by|past) me
  (wait|waiting|stop|stopping|pause|pausing) (for me|on me|for [my] <leave>|to ask|to confirm|to check)
  (ping|pinging|bug|bugging|bother|bothering) me
  (get|getting|seek|seeking|request|requesting) [my] <leave>

good: |
  good, great, fine, ok, okay, alright, all right, right, reasonable, sensible, perfect, correct, acceptable
  solid, fair, cool

subagent:
  means: subagents, in general and by name
  phrases: |
    subagent*, sub-agent*, sub agent*, specialist*, TaskManager, task-manager, task manager, CoderAgent
    coder-agent, DocWriter, doc writer, TestEngineer, test engineer, CodeReviewer, code reviewer, BuildAgent
    ContextScout, ExternalScout, the task tool
    (another|other|separate|second|helper|specialist|child|coder|docs|test|review) (agent|agents)

pronoun: |
  i, i'm, i've, i'd, i'll, we, we've, you, you're, it, it's, that, that's, this, they, they're, those, these
  there, there's, he, she, someone, nobody

preposition: at, in, into, on, onto, to, as, with, under, over, for, from, by, per, inside, next to

finite_verb: |
  is, isn't, are, aren't, was, wasn't, were, has, hasn't, have, had, does, doesn't, didn't, can, can't, will
  won't, should, would, needs, says, shows, looks, seems, keeps, gets, returns, throws, fails, crashes
  breaks, takes, feels, wants, said, still

