# How a person answers. These are matched against one clause at a time; views/clauses.sql gives their precedence.

plain_yes: yes, yess*, y, ya, yah, yh, yea, yeah*, yeh, ye, yep*, yup*, yas*, aye

plain_no: not at all, no, noo*, n, nope*, nah*, naw, nay, nein, non, nee, nej, nie, não, нет

interjection: |
  <plain_yes>, ok, okay, k, kk, alright, fine, sure, cool, great, nice, perfect, sweet, awesome, thanks, thx, nah, nope
  hm, hmm*, um, well, oh, ah, eh, meh, ugh, oof, oops, wow, lol, haha, damn

bare_no:
  phrases: ^<plain_no> $
  except: <plain_no> ... (wait|don't|do not|stop|but|yet)

filler: ^<interjection> $

opening: ^<interjection> [<interjection>] [<interjection>]

go_ahead:
  means: an order to carry out the plan, which needs no question before it
  phrases: |
    ^[<please>|do] (go ahead|go right ahead|go for it|go on|proceed|carry on|continue|keep going|resume|press on|crack on|have at it)
    ^[<please>] (go|go go|go go go|go nuts|go wild|start|begin|execute|do|get going|get started|get on with it|onward*|next) [<now>] $
    ^[<please>] (do|apply|implement|make|execute|finish|complete) (<it>|so|<the_plan>|what you said|the other*) [<now>] $, ^do itt*
    ^[<please>] (ship it|send it|hit it|make it so|make it happen|pull the trigger|fire away|let it rip|knock yourself out|be my guest)
    ^[it's|that's|plan|plan is|all] (approved|approve|confirmed|confirm|granted|accepted|authorised|authorized) [<now>|<the_plan>|it] $
    ^i (approve|confirm|accept|consent), (you have|you've got|you got|here's) (my|the|your|a) <leave>, <leave> (granted|given)
    ^(green light|lgtm|sgtm|good to go), ^(you're|you are|we're|we are|it's|ok|safe) [good|clear|cleared|free|ok] to (go|proceed|continue|start)
    ^[<please>] (on to|onto|move on to|do|finish|complete) [the] (next|rest|remaining|other|second|third|last|step #) [one|ones|two|step|steps] [<now>] $
    ^(next step|next one|step #) [<now>] $, ^keep (at it|it up|them coming|em coming), ^don't (stop|wait) [<now>] $
  except: go (away|back), (go on|proceed|continue) with what

agreement:
  means: a yes to a request
  phrases: |
    ^<plain_yes>, <plain_yes> [please|pls|thanks] $, ^(sure|absolutely|definitely|certainly|totally|affirmative|indeed|naturally|exactly|agreed)
    ^(of course|ofc|obviously|obv|obvs|by all means|for sure|deal|bet|roger|aye aye|mhm|uh huh|uh-huh|+1|100%|wfm|thumbs up|gladly)
    ^(please|pls|plz) $, ^(you|u) (may|can|do|shall|should|bet|are|have it|got it) $, ^(only|just) (the|that|those|this)
    (rest|steps|plan|outline|list|approach|everything else|otherwise) [is|are|r] <good>, ^(delete|remove|bin|toss|ditch|trash|nuke) (it|them|em) $
    ^(i do|i am|i would|i agree|it is|it does|let's) $
    (sounds|looks|seems|sound|look|seem) [all|very|pretty|really|about] (<good>|like a [good] plan), ^(good|great|solid|nice) (plan|idea|call)
    (that's|that is|it's|this is|plan is|that'd be|that would be|either is) [all|totally|perfectly] (<good>|the one|what i want|lovely|enough)
    (that|this|it) (works|will do|will work), ^works, (<good>|works) (by|with|for) me, ^makes sense $, (i'm|i am|we're) (happy|<good>) (with|for you), ^(happy|fine) with
    (i'm|i am) (in|on board|game|sold) $, ^[i] (love|like) (it|that|the plan), ^(might as well|if you must|if you would|your call|as long as|so long as|provided|whatever you)
    (give it|worth) a (go|shot|try|whirl), (can|may) go $, <no_objection>, 👍, 👌, ✅, ✔, 🚀, 🆗, 💯, :+1:, :shipit:
  except: |
    sure (about|that|if|whether), (not|never|doesn't|isn't) [really|quite] (sure|work|look|sound|seem|<good>), (say|said|saying|a|or) yes, yes or no

no_objection: |
  no [further|more] (objection*|problem*|prob*|worries|complaints|concerns|issues|notes|reason not to), ^(none|np) $, why not $
  ^[i] (don't|do not) (mind|object|see why not|see a problem|let me stop you), (can't|couldn't|won't) hurt, (wouldn't|won't|can't) say no

assent:
  means: a yes, unless a question or another task comes with it
  phrases: ^(ok|okay|okey|oki*|okk*|k|kk|alright*|aight|all right|fine|fair enough|very well|all good|whatever|i guess|i suppose)

praise: ^(right|cool|good|great|perfect|nice|awesome|excellent|lovely|sweet|brilliant|neat|beautiful|well done|so far so good|🎉|🙌|🔥)

thanks: ^(thanks|thank you|thx|ty|ta|cheers|ack|got it|understood|noted|i see|makes sense|interesting|🙏)

halting_verb: |
  stop, halt, abort, cancel, pause, wait, hold, hold on, hang on, hold up, hold off, stand down, stand by, back off, park, shelve
  postpone, abandon, skip, forget, scrap, scratch, ignore

refusal:
  means: no, stop or wait
  phrases: |
    ^(<plain_no>|no no|nuh uh|negative|never|denied|declined|rejected|reject|deny|decline|veto|pass|hard pass|nvm) [thanks|thank you|thx|please] $
    ^no (way|actually|wait), (that's a|answer is|it's a) no, under no circumstances, (i|i must|i'm) (decline|reject|refuse|veto*|object), i do object
    ^(absolutely|definitely|certainly|of course|better|rather|probably|maybe|let's|please) not, (i'd|i would) (rather|prefer) [you|we|that] (not|didn't|did not|<halting_verb>)
    ^[<please>] <halting_verb> [on|with] [<it>|<the_plan>|that idea|the next *|the remaining *|there|right there|here|fire] [<now>|a sec*|a minute|a moment|a bit] $
    ^[<please>] <halting_verb> [<it>] (for|until|till|til), ^(wait|hold on|hang on) before, ^(one|a|gimme a|give me a) (sec|second|minute|min|moment)
    not (yet|now|right now|today|for now|so fast|at this|this time|just yet|until|before), ^(don't|do not) [bother|yet] $
    <dont> (do|touch|change|edit|modify|write|apply|make|start|run|fix|execute) (<it>|anything|a thing|any files|any changes|the code|<the_plan>) [<now>|yet|just yet|else|until *|until * *] $
    <dont> [be] (go ahead|going ahead|proceed*|continue|carry on|go on|go further|go any further|approve|agree|making), do nothing
    not (approved|approving|ok|okay|confirmed|authorised|authorized), <dont> (have|got) (my|the) <leave>, (haven't|have not|didn't|did not) (approve*|agree*|say yes|said yes)
    (withdraw*|revok*|retract*|take back|taking back) (my|the|that) <leave>, (take|taking) (it|that) back, changed my mind, never mind, nevermind, call ... off $
    ^[<please>] (leave|keep) [<it>|things] [alone|be|as is|as it is|as they are|for now] $, hands off [the files|the code] $, (isn't|is not|not) (a|an|my) (<leave>|yes), (need|have) to think, ^no [more] (change|changes|edits) [<now>|yet|wanted] $
    (i'll|i will|i can|let me|i'd rather|i want to|i'm going to) (do|fix|handle|make|sort|take care) ... (myself|by hand|manually|on my own|on my end)
    <looking_verb> ... (first|before you), ^first <looking_verb>, ^let me (<looking_verb>|think|ask|talk|sleep), ^(modify|revise|rethink) [the] plan
    ^[only] (after|once|as soon as), ^only (when|if), ^when i, ^[maybe] (later|tomorrow|another time|next week) [maybe|perhaps] $
    ^(leave|keep) (it|that) (for|to|until), 👎, ❌, 🛑, ✋, ⛔, 🚫
  except: <no_objection>, don't (stop|wait), (after|once|as soon as|only if) (you|you're|you've|that|that's|it's|done|finished|more|again|[the] tests)

reluctance: |
  (i'll|i will|let me) (handle|take|do|fix|sort|deal with) (it|that|this), leave ... (to|with) me, ^no need, not (needed|necessary|worth|what i|a fan|keen)
  (don't|do not|no longer) (want|need|like|think so), (bad|terrible|wrong) (idea|approach|plan|file|fix), too (risky|much|soon|early|dangerous)
  (that's|that is) wrong, (doesn't|does not|won't|will not) (work for|look|sound|seem), ^not (that|like that|really|quite), still (need|using|use)
  (fine|good) as (is|it is), (is|was|that's) (intentional|on purpose|by design), (<dont>|no) ... (yet|for now|until|till), second thoughts

doubt: |
  not [so|really|totally] (sure|convinced|certain), unsure, ^(maybe|perhaps|possibly|idk|dunno|depends|no idea|good question|yes or no|brb|afk|weird|odd|strange|risky|yikes|50/50|hard to say|tough|tricky|thinking|reading|checking|looking)
  (don't|do not|can't) (know|understand|follow|get it|tell|decide), (need|have|want) to (check|ask|see), i wonder
  (i'm|i am) (torn|worried|wondering|curious|confused|thinking), on the fence, ^before (i|you|we|that)

restriction:
  means: what a yes leaves out
  phrases: |
    <dont> (<verb>|touch), can wait, hands off, ^(<halting_verb>|leave|keep|spare|avoid|without|minus|not|no|nothing|stay out|stay away)
    (except|apart from|other than), (stays|stay|off limits|off-limits), (i'll|i will|i can|let me) <verb> ... (myself|by hand|manually|later)
  except: <no_objection>, no (rush|hurry|pressure), keep (going|it|me|them|things), not (bad|sure), don't forget

question: |
  ^(what|what's|why|how|how's|which|where|when|who|whose|wdym|wym|huh|eli5), ^any (idea|reason|risk|chance|downside*), ^(do|have) (you|we|i|they)
  ^(is|isn't|are|aren't|was|does|doesn't|did|will|won't|would|wouldn't|should|has|can|could) (it|that|this|there|the|they|those|these|we|i|you|u)

look_only: ^[<please>] [only] <looking_verb>, (i want|i'd like|i would like|i need) to (see|know|understand), ^more (detail*|context)

order:
  means: an instruction to do something
  phrases: |
    ^[<please>] [only|first|instead|go|you] <verb>, ^(i want|i need|i'd like|i would like|we need|we want) (a|an|the|some|it|this|that)
    ^(it|that|this) (should|needs to|has to|must) be, if you could <verb>, ^(have|get|let|ask) <subagent>, ^(again|once more|one more time) [<now>] $
  except: ^do (you|we|i|they), ^(test|build|lint|import|patch|update|change|fix) (is|was|has|looks|seems|failed|fails|passed|passes), ^take your time

# An order whose verb is not listed: "dockerize the worker", "stick it in".
imperative:
  phrases: ^[<please>|anyway] * [up|out|off] (the|a|an|it|that|this|them|those|these|em|my|our)
  except: |
    ^(<pronoun>|<preposition>|<finite_verb>|*ing|*ed|*ly|*s|if|when|because|since|maybe|all|not|only|like|what|love|hate|did|saw|got|knew|thought|half|both)
    ^* [up|out|off] (it|that|this) <finite_verb>

sentence: ^<pronoun>, * <finite_verb>, * * * * * * *

polite_order:
  phrases: ^(can|could|would|will|why don't) (you|u), ^(and|then) <verb>
  except: (you|u) (know|think|mean|say|recommend|suggest|rather|prefer|have|need|still|really|confirm|guarantee|promise|be (sure|touching|changing))

order_to_run: ^[<please>] [only|first|instead|go] <running_verb>, ^(again|once more|one more time)

qualifier: ^(<preposition>|the|only|just|both|all|#|good (catch|point|thinking)), (with pleasure|go*go)

addition: ^(and|but|also|just|only|plus) <verb>

refers_back: |
  ^[<please>|anyway] * (it|that|this|them|those|these|em|both) [all] [in|up|out|over|off|through|away] [<now>|again|too|as well|yourself|directly] $
  ^[<please>] <verb> it (#|<preposition>)
  ^[<please>] <verb> [<the_plan>|all|everything|away|again] [<now>] $, ^(only|same|as you), as (proposed|planned|described|suggested)

about_the_same: ^<pronoun>

pick: |
  ^[go with|let's go with|let's do|do|take|use|try|apply|pick] (option|approach|plan|number|way) (#|a|b|c|d|one|two|three)
  ^[go with|let's go with|let's do|do] (#|a|b|c|d|both|either|one|two) [<now>|it is|is fine|obv*|i think|for sure] $, ^# and #
  ^[go with|let's go with|let's do|do|take|use] [the] (first|second|third|last|former|latter), ^[let's|i'd] go with, (your pick|you choose|you pick|up to you)
  ^[the] * one $, ^all #, instead

new_topic:
  means: a move to another task
  phrases: |
    (different|new|another|separate|next|other|second|last|one more) (thing|task|topic|issue|job|bug|request|problem|ticket|feature)
    ^(unrelated|separately|btw|by the way|meanwhile|moving on|switching gears|next|while you're|more urgent*|change of plan*)
    something (else|new|different), ^[new] (task|priority) $, ^(forget|ignore|never mind) (that|it|about)
