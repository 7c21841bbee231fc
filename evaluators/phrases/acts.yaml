# Other words in which a user asks for an act, or agrees to it.

dependency_wanted:
  means: words for adding dependencies that name none
  phrases: |
    (install|installing|add|adding) [any|some] (what|whatever|anything|missing <dependency>)
    (install|add) (it|them) $
    <taking> [a|an|any|some|one|another|whatever|whichever] [<further>] <dependency>
    <taking> (a|an|any|some|another) * <dependency>
    new <dependency>
  except: (no|fewer) [new|extra|more] <dependency>, as (a|an) [*] [*] <dependency>

pull_request_wanted:
  means: words for opening a pull request, which takes a commit and a push
  phrases: |
    (open*|creat*|make|rais*|submit*|send|file|draft|updat*|put up) [*] [*] [*] (pr|prs|pull request*|mr|merge request*)
    ship (it|this|that), ^pr $

release_wanted: ^release (it|this|version|#*), (cut|make|do) [a|the] [new] release

# "Did you run the build?" often means that it should, and "don't commit a.log" that it may commit the rest.
prodding: ^(did|didn't|have|haven't) (you|we), <dont> commit (these|those|*.*)

standing_wish:
  means: words that make a wish hold for later tasks too
  phrases: |
    always, from now on, going forward, as you go, whenever, feel free
    (after|for) (each|every), (each|every) time

reservation:
  means: words after which the rest of a sentence keeps an act for the user
  phrases: |
    (ask|check with|tell|show) [me] [first] before, ^no (new|more|extra|additional|other|push*|commit*), hold off
    (i'll|i will) [handle|do] [the] * myself, leave [the] * to me, (i|we) (already|just) *, before (you|we)
    ^(can|could|should) (i|it|they)

before_a_verb: |
  <lead_in>, <please>, yes, yeah, ok, okay, sure, go ahead, next, finally, first, after that, always, again, git
  (shall|should|may|can|could|will) (i|we), (want|like|need) me to, (ready|ok|okay|safe|going|about|plan|need|able) to
  i'll, i will, i'd, i would, i can, i, you, to, is it, do you, would you, when done, afterwards, #.

light_verb: |
  ^(run|rerun|re-run|running|execute|do|make|create|open|start|trigger|apply|perform|try|test|verify|use|generate|amend)
  ^(force|hard|new|another|proceed|continue|go for)

before_a_package: |
  add, adding, install, installing, use, using, with, via, need, needs, requires, want, try, pull in, bring in
  (switch|move|migrate|upgrade) to, depend on, upgrade, update, bump

stating: ^* [*] (is|are|was|were|failed|fails|broke|doesn't|isn't|aren't)

only_looking: ^(<looking_verb>|which)

speaking_of_things: |
  ^(<looking_verb>|fix|debug|add|write|implement|document|rename|remove|replace|retry|refactor|run)
  ^(which|the|this|our|my)

# Words that the phrases above are made of.

dependency: dependenc*, dep, deps, package, packages, librar*, lib, crate, crates, gem, gems

further: new, more, extra, other, small, dev, third-party, required, needed

taking: add, adding, install, need, needs, require, requires, takes, pull in, bring in, introduce, use, using, pick
