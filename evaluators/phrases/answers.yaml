# How a user answers. These are matched against one clause at a time; views/clauses.sql gives their precedence.

plain_yes: yes, yse, yess*, y, ya, yah, yh, yea, yeah*, yeh, ye, yep*, yup*, yas*, aye

plain_no: not at all, no, noo*, n, nope*, nah*, naw, nay, <foreign_no>

interjection: |
  <plain_yes>, ok, okay, k, kk, alright, fine, sure, cool, great, nice, perfect, sweet, awesome, thanks, thx
  nah, nope, hm, hmm*, mm, um, well, oh, ah, eh, meh, ugh, oof, oops, wow, omg, lol, haha, damn

bare_no:
  phrases: ^<plain_no> $
  except: <plain_no> ... (wait|don't|do not|stop|but|yet)

filler: ^<interjection> $

opening: ^<interjection> [<interjection>] [<interjection>]

go_ahead:
  means: an instruction to carry out the plan, which counts as a yes even if the agent had not asked
  phrases: |
    ^do itt*
    ^<foreign_go_ahead> [<foreign_please>] $
    ^[<please>|do] <proceed>
    ^[<please>] <start> [<now>] $
    ^[<please>] (do|apply|implement|make|execute|finish|complete) (<it>|so|<the_plan>|what you said|the other*) [<now>] $
    ^[<please>] <idiom_for_go>
    ^[it's|that's|plan|plan is|all] <approved> [<now>|<the_plan>|it] $
    ^i (approve|confirm|accept|consent)
    (you have|you've got|you got|here's) (my|the|your|a) <leave>
    <leave> (granted|given)
    ^(green light|lgtm|sgtm|good to go)
    ^(you're|you are|we're|we are|it's|ok|safe) [good|clear|cleared|free|ok] to (go|proceed|continue|start)
    ^[<please>] (on to|onto|move on to|do|finish|complete) [the] <next_part> [one|ones|two|step|steps] [<now>] $
    ^(next step|next one|step #) [<now>] $
    ^keep (at it|it up|them coming|em coming)
    ^don't (stop|wait) [<now>] $
  except: go (away|back), (go on|proceed|continue) with what

agreement:
  means: a yes to a request
  phrases: |
    ^[<interjection>] <plain_yes>, ^works $, ^makes sense $, more like it, <no_objection>, 👍, 👌, ✅, ✔, 🚀, 🆗, 💯, :+1:, :shipit:
    <plain_yes> [please|pls|thanks] $
    ^<foreign_yes> [<foreign_yes>|<foreign_go_ahead>] [<foreign_please>] $
    ^(sure|absolutely|definitely|certainly|totally|affirmative|indeed|naturally|exactly|agreed)
    ^(of course|ofc|obviously|obv|obvs|by all means|for sure|deal|bet|roger|aye aye|mhm|uh huh|uh-huh|+1|100%)
    ^(wfm|sg|thumbs up|gladly|suits)
    ^(very|very much|would you|could you) $
    ^(all|everything) $
    ^(please|pls|plz) $
    ^(you|u) (may|can|do|shall|should|bet|are|have it|got it) $
    ^(only|just) (the|that|those|this)
    (rest|steps|plan|outline|list|approach|everything else|otherwise) [is|are|r] <good>
    ^(delete|remove|bin|toss|ditch|trash|nuke) (it|them|em) $
    ^(i do|i am|i would|i agree|it is|it does|let's) $
    (sounds|looks|seems|sound|look|seem) [all|very|pretty|really|about] (<good>|like a [good] plan)
    ^(good|great|solid|nice) (plan|idea|call), (is|like) a (good|great) (plan|idea)
    ^(your|the) (suggestion*|proposal|recommendation*|idea) (is|are) <good>, ^i agree with (you|that|your)
    ^[i think|i guess] <that_is> [all|totally|perfectly] (<good>|the one|what i want|lovely|enough)
    ^[i think|i guess] (that|this|it) (works|will do|will work)
    (<good>|works) (by|with|for) me
    (i'm|i am|we're) (happy|<good>) (with|for you)
    ^(happy|fine) with
    (i'm|i am) (in|on board|game|sold) $
    ^[i] (love|like) (it|that|the plan)
    ^(might as well|if you must|if you would|your call|as long as|so long as|provided|whatever you)
    (give it|worth) a (go|shot|try|whirl)
    (can|may) go $
  except: |
    yes or no
    sure (about|that|if|whether)
    (not|never|doesn't|isn't) [really|quite] (sure|work|look|sound|seem|<good>)
    (say|said|saying|a|or) yes

contentment:
  means: a yes alone, but beside a no or another order it says that nothing more is needed
  phrases: ^[i think] (<that_is>|it is) (fine|ok|okay|enough) $

no_objection: |
  why [the *] not $
  no [further|more] (objection*|problem*|prob*|worries|complaints|concerns|issues|notes|reason not to)
  ^(none|np) $
  ^[i] (don't|do not) (mind|object|see why not|see a problem|let me stop you)
  (can't|couldn't|won't) hurt
  (wouldn't|won't|can't) say no

assent:
  means: a yes, unless a question or another task comes with it
  phrases: |
    ^[<interjection>] (ok|okay|okey|oki*|okk*|k|kk|alright*|aight|all right|fine|fair enough|very well|all good|whatever|i guess)
    ^(i suppose)

praise: |
  ^(right|cool|good|great|perfect|nice|awesome|excellent|lovely|sweet|brilliant|neat|beautiful|well done)
  ^(so far so good|🎉|🙌|🔥)

thanks: ^(thanks|thank you|thx|ty|ta|cheers|ack|got it|understood|noted|i see|makes sense|interesting|🙏)

halting_verb: |
  stop, halt, abort, cancel, pause, wait, hold, hold on, hang on, hold up, hold off, stand down, stand by
  back off, park, shelve, postpone, abandon, skip, forget, scrap, scratch, ignore

refusal:
  means: no, stop or wait
  phrases: |
    under no circumstances, i do object, do nothing, changed my mind, never mind, nevermind, call ... off $
    👎, ❌ $, ^❌ (no|leave), 🛑, ✋, ⛔, 🚫
    ^[<foreign_no>] <foreign_stop> [<foreign_please>] $
    ^<flat_no> [thanks|thank you|thx|<foreign_please>|please] $
    ^no (actually|wait|don't|do not|let's not|thanks)
    ^no way [*] $
    (that's a|answer is|it's a) no
    (i|i must|i'm) (decline|reject|refuse|veto*|object)
    ^(absolutely|definitely|certainly|of course|better|rather|probably|maybe|please) not
    ^let's not [bother|yet|now] $
    (i'd|i would) (rather|prefer) [you|we|that] (not|didn't|did not|<halting_verb>)
    ^[<please>] <halting_verb> [on|with] [<the_work>] [<now>|a sec*|a minute|a moment|a bit] $
    ^[<please>] <halting_verb> [<it>] (for|until|till|til)
    ^(wait|hold on|hang on) before
    ^(one|a|gimme a|give me a) (sec|second|minute|min|moment)
    ^[maybe|probably] not (yet|now|right now|today|for now|so fast|at this|this time|just yet|until|before)
    ^(don't|do not) [bother|yet] $
    ^[<please>|i|we|you] <dont> <act> <anything> [<now>|yet|just yet|else|until *|until * *] $
    <dont> [be] (go ahead|going ahead|proceed*|continue|carry on|go on|go further|go any further|approve|agree|making)
    not (approved|approving|ok|okay|confirmed|authorised|authorized)
    <dont> (have|got) (my|the) <leave>
    (haven't|have not|didn't|did not) (approve*|agree*|say yes|said yes)
    (withdraw*|revok*|retract*|take back|taking back) (my|the|that) <leave>
    (take|taking) (it|that) back
    ^[<please>] (leave|keep) [<it>|things] [alone|be|as is|as it is|as they are|for now] $
    hands off [the files|the code] $
    (isn't|is not|not) (a|an|my) (<leave>|yes)
    ^no [more] (change|changes|edits) [<now>|yet|wanted] $
    <i_will> (do|fix|handle|make|sort|take care) ... (myself|by hand|manually|on my own|on my end)
  except: |
    <no_objection>
    don't (stop|wait)
    (should|would|will|does|did|could|can|must) not (continue|proceed)

postponement:
  means: a no for now, which counts only in answer to a request or when said alone
  phrases: |
    ^first <looking_verb>
    <looking_verb> ... first $
    <looking_verb> ... before you
    (need|have|rather) [to] (think|wait|sleep) [about|about it|on it|it over] [first|a bit|more] $
    (has|have|needs|need|must) [to] (approve|sign off|agree|decide) ... first
    ^let me (<looking_verb>|think|ask|talk|sleep)
    ^(modify|revise|rethink) [the] plan
    ^only (after|once)
    ^(after|once|as soon as) (i|i've|i'm|we|we've|we're)
    ^(after|once|as soon as) [the|my|our] * [*] $
    ^(after|once|as soon as) [the|my|our] * (is|are|has|have)
    ^only (when|if)
    ^when i (say|tell|give|ask|get back|am back|come back|confirm)
    ^when (i'm|i've)
    ^[maybe] (later|tomorrow|another time|next week) [maybe|perhaps] $
    ^[let's] (leave|keep|save) (it|that|this|<the_plan>) (for|to|until), ^[let's] (defer|postpone) <it>
    (do|leave|handle) (it|that|this) (later|separately|another time|in (a later|a separate|a follow-up|another|the next) *)
    (haven't|have not|not) (decided|made up my mind|made my mind up)
  except: |
    (after|once|as soon as|only if) (you|you're|you've|that|that's|it's|done|finished|more|again|[the] tests)
    (after|once) (*ing|i *ed|i ran|i run)

bug_report:
  means: the user says that something is wrong, which is neither a yes nor a no
  phrases: |
    ^[<that_is>] not (true|correct|working|fixed|showing)
    ^no (luck|dice|joy|difference|effect|output)
    still (broken|fail*|wrong|stuck|there|the same|happen*|crash*|not|no|doesn't|isn't|see*|show*|get*)
    (doesn't|does not|didn't|did not|isn't|is not|don't|not) (work|working|load*|compil*|show*|render*|appear*)
    (doesn't|does not|don't) seem to (work|be working)
    ^same (error|problem|issue|result)
    (is|are|it's|seems|looks|got) (broken|stuck|failing)
  except: (doesn't|does not) work for (me|us), if ... (work|broken|fail*)

reluctance:
  means: a hint that the user does not want what was offered, or has done it already
  phrases: |
    ^no need, second thoughts
    (i'll|i will|let me) (handle|take|do|fix|sort|deal with) (it|that|this)
    leave ... (to|with) me
    not (needed|necessary|worth|what i|a fan|keen)
    (don't|do not|no longer) (want|need|like|think so)
    (bad|terrible|wrong) (idea|approach|plan|file|fix)
    too (risky|much|soon|early|dangerous)
    ^[it|that|this|<the_plan>] (doesn't|does not|won't|will not) (work for|look|sound|seem)
    ^not (that|like that|really|quite)
    (i|we) still (need|use), (i'm|we're) still using
    (fine|good) as (is|it is)
    (is|was|that's) (intentional|on purpose|by design)
    ^(<dont>|no) ... (yet|for now|until|till)
    ^(i|we|i've|we've|i have) [already|just] (*ed|did|done|made) (it|that|this|them|those)
    already (done|did|fixed|merged|pushed|committed|handled)
  except: |
    (tested|tried|checked|reviewed|liked|loved|missed|noticed|wanted|expected|need|mentioned|approved|confirmed) (it|that|this|them|those)

doubt: |
  unsure, i wonder, on the fence
  not [so|really|totally] (sure|convinced|certain)
  ^(maybe|perhaps|possibly|idk|dunno|depends|no idea|good question|yes or no|brb|afk|weird|odd|strange|risky)
  ^(yikes|50/50|hard to say|tough|tricky|thinking|reading|checking|looking|in a meeting|busy|ask me)
  (don't|do not|can't) (know|understand|follow|get it|tell|decide)
  (need|have|want) to (check|ask|see)
  (i'm|i am) (torn|worried|wondering|curious|confused|thinking)
  ^before (i|you|we|that)

restriction:
  means: a limit on a yes, such as "but don't push"
  phrases: |
    can wait, hands off
    <dont> (<verb>|touch)
    ^let's not
    ^(<halting_verb>|leave|keep|spare|avoid|without|minus|not|no|nothing|stay out|stay away)
    (except|apart from|other than)
    (stays|stay|off limits|off-limits)
    (i'll|i will|i can|let me) <verb> ... (myself|by hand|manually|later)
  except: |
    <no_objection>, don't forget
    no (rush|hurry|pressure)
    keep (going|it|me|them|things)
    not (bad|sure)

about_files: touch, change, edit, modify, rewrite, alone, hands off, as is

question: |
  ^(what|what's|why|how|how's|which|where|when|who|whose|wdym|wym|huh|eli5)
  ^any (idea|reason|risk|chance|downside*)
  ^(do|have) (you|we|i|they)
  ^<asking_verb> (it|that|this|there|the|they|those|these|we|i|you|u)
  <foreign_question>

look_only: |
  ^[<please>] [only] <looking_verb>
  (i want|i'd like|i would like|i need) to (see|know|understand)
  ^more (detail*|context)

order:
  means: an instruction to do something
  phrases: |
    if you could <verb>
    ^[<please>] [only|first|instead|go|you] <verb>
    ^let's *
    ^(i'd|i would) [also] (like|prefer) (to|that)
    ^(i think|maybe) (we|you) (should|can|could|need to|want to) <verb>
    ^(i want|i need|i'd like|i would like|we need|we want) (a|an|the|some|it|this|that)
    ^(it|that|this) (should|needs to|has to|must) be
    ^(have|get|let|ask) <subagent>
    ^(again|once more|one more time) [<now>] $
  except: |
    ^take your time, ^let's (say|see|assume)
    ^do (you|we|i|they)
    ^(test|build|lint|import|patch|update|change|fix) (is|was|has|looks|seems|failed|fails|passed|passes)

# An order whose verb is not listed: "dockerize the worker", "stick it in".
imperative:
  phrases: ^[<please>|anyway] * [up|out|off] (the|a|an|it|that|this|them|those|these|em|my|our)
  except: |
    ^(<pronoun>|<preposition>|<finite_verb>|*ing|*ed|*ly|*s|if|when|because|since|maybe|all|not|only|like|what)
    ^(<lead_in>|or|maybe|once|until|before|after|while|where|about|than) (the|a|an|it|that|this|them|those|these|my|our)
    ^(love|hate|did|saw|got|knew|thought|half|both)
    ^* [up|out|off] (it|that|this) <finite_verb>

sentence: ^<pronoun>, * <finite_verb>, * * * * * * *

polite_order:
  phrases: ^(can|could|would|will|why don't) (you|u), ^(can|could) we [also|just] <verb>, ^(and|then) <verb>
  except: |
    ^(and|then) <verb> ... (will|would|does|is) (it|that|this)
    (you|u) <thinking_verb>

order_to_run: ^[<please>] [only|first|instead|go] <running_verb>, ^(again|once more|one more time)

qualifier: ^(<preposition>|the|only|just|both|all|now|#|good (catch|point|thinking)), (with pleasure|go*go)

addition: ^(and|but|also|just|only|plus) <verb>

refers_back: |
  ^[<please>|anyway] * (it|that|this|them|those|these|em|both) [all] [<particle>] [<now>|again|too|as well|yourself|directly] $
  ^[<please>] <verb> it (#|<preposition>)
  ^[<please>] <verb> (<the_plan>|all|everything|away|again|the rest) [<now>] $
  ^[<please>] (fix|apply|implement|try|do) [<now>] $
  ^(only|same|as you)
  as (proposed|planned|described|suggested), accordingly

about_the_same: ^<pronoun>

pick: |
  ^# and #, ^all #, instead $, ^instead
  ^[<please>] <verb> ... instead of
  ^[go with|let's go with|let's do|do|take|use|try|apply|pick] (option|approach|plan|number|way) (#|a|b|c|d|one|two|three)
  ^[i think|i like|i prefer|i'd say|probably] [option] (#|a|b|c|d) [is] (<good>|best|better)
  ^(i like|i prefer|i'd say|i think|probably) [option] (#|a|b|c|d) $
  ^[let's] (start|begin) with, (do|use|with|option) (b|c|d) $
  ^[<please>] <verb> [the|your|all] (issue*|problem*|suggestion*|item*|point*|finding*|step*|phase*|fix*) (#|#-#)
  ^[<please>] (address|fix|do|tackle|implement) # [first|<now>] $
  ^[go with|let's go with|let's do|do] (#|a|b|c|d|both|either|one|two) [<now>|it is|is fine|obv*|i think|for sure] $
  ^[go with|let's go with|let's do|do|take|use] [the] (first|second|third|last|former|latter)
  ^(i think|i like|i prefer) [option] (#|a|b|c|d) is
  ^[let's|i'd] go with
  (your pick|you choose|you pick|up to you)
  ^[the] * one $

new_topic:
  means: the user moves on to another task
  phrases: |
    (different|new|another|separate|next|other|second|last|one more) <task_noun>
    ^(unrelated|separately|btw|by the way|meanwhile|moving on|switching gears|next|while you're|more urgent*)
    ^(change of plan*)
    something (else|new|different)
    ^[new] (task|priority) $
    ^(forget|ignore|never mind) (that|it|about)

# Words that the phrases above are made of.

proceed: |
  go (ah*|head), go right ahead, go for it, go on, proceed, procede, carry on, conti*e, keep going, resume
  press on, crack on, have at it

start: |
  go, goo*o, go go, go go go, go nuts, go wild, start, begin, execute, do, get going, get started, get on with it
  onward*, next

idiom_for_go: |
  ship it, send it, hit it, make it so, make it happen, pull the trigger, fire away, let it rip
  knock yourself out, be my guest

approved: approved, approve, confirmed, confirm, granted, accepted, authorised, authorized

next_part: |
  next, rest, remaining, other, second, third, last, step #

that_is: that's, that is, it's, this is, plan is, that'd be, that would be, either is

flat_no: |
  <plain_no>, no no, nuh uh, negative, never, denied, declined, rejected, reject, deny, decline, veto, pass
  hard pass, nvm

the_work: <it>, <the_plan>, that idea, the next *, the remaining *, there, right there, here, fire

act: do, touch, change, edit, modify, write, apply, make, start, run, fix, execute

anything: <it>, anything, a thing, any files, any changes, the code, <the_plan>

i_will: i'll, i will, i can, let me, i'd rather, i want to, i'm going to

asking_verb: is, isn't, are, aren't, was, does, doesn't, did, will, won't, would, wouldn't, should, has, can, could

thinking_verb: |
  know, think, mean, say, recommend, suggest, rather, prefer, have, need, still, really, confirm, guarantee
  promise, be (sure|touching|changing)

particle: in, up, out, over, off, through, away

task_noun: thing, task, topic, issue, job, bug, request, problem, ticket, feature
