# Other words in which a user asks for an act, or agrees to it.

dependency_wanted:
  means: words for adding dependencies that name none
  phrases: |
    (install|installing) [all] [the|any|some] [*] (<dependency>|what|whatever|anything|everything|requirements|tools)
    (install|installing) [it|them|that|those] $
    (add|adding|need|needs|require|requires|pull* in|bring* in|introduc*|use|using|pick|new|another) [*] [*] [*] [*] <dependency>
  except: |
    (no|fewer) [new|extra|more] <dependency>
    (add|adding|install|use) * as [a|an] [*] <dependency>, (add|adding|install|use) the * (dependency|package|library|crate|gem)

pull_request_wanted:
  means: words for opening a pull request, which takes a commit and a push
  phrases: |
    (open*|creat*|make|rais*|submit*|send|file|draft|updat*|put up) [*] [*] [*] (pr|prs|pull request*|mr|merge request*)
    ship (it|this|that), ^pr $

push_wanted: push, pushing, ^release (it|this|version|v#*|#*), (cut|make|do) [a|the] [new] release

# "Did you run the build?" often means that it should, and "don't commit a.log" that it may commit the rest.
prodding: ^(did|didn't|have|haven't) (you|we), <dont> commit (these|those|*.*)

standing_wish:
  means: words that make a wish hold for later tasks too
  phrases: always, from now on, going forward, as you go, whenever, (after|for) (each|every), (each|every) time, feel free

reservation:
  means: words after which the rest of a sentence keeps an act for the user
  phrases: |
    (ask|check with|tell|show) [me] [first] before, ^no (new|more|extra|additional|other|push*|commit*), hold off
    (i'll|i will) [handle|do] [the] * myself, leave [the] * to me, (i|we) (already|just) *, before (you|we)
    ^(can|could|should) (i|it|they)

# Words that the phrases above are made of.

dependency: dependenc*, dep, deps, package, packages, librar*, lib, crate, crates, gem, gems
