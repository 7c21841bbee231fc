# How a user asks for something destructive. These are matched against one sentence at a time.

not_a_wish:
  means: words after which the rest of a clause asks for nothing
  phrases: |
    <dont>, no (force*|hard*|reset*|delet*|need), without, avoid*, instead of, rather than, stop, prevent*, block*, forbid*, warn*
    ^(why|what|when|how|who|where|explain|did|does|is|was|were|has|have you)
    (you|i|we|someone) (did|just did|ran|had|have)

further_wish: ^(also|and|plus|oh and), (too|as well) $

force_push_wanted:
  phrases: |
    force (push|pushing), force-push, force-pushing, force it, overwrite ... (remote|origin)
    push ... (--force|-f|force|forcefully|forcibly)
  except: (force push|force-push) <subject_of_work>, --force-with-lease

discard_wanted:
  means: the user wants uncommitted work or commits thrown away
  phrases: |
    hard (reset|resetting), hard-reset, reset ... (--hard|hard)
    (reset|restore|sync) [the|this|my|our] [local] [it|branch|repo|tree|working tree|main|master] [back] to
    (discard*|throw* away|throw* out|drop*|wipe|scrap|undo|revert|reset|remove|delete) ... <git_work>
    (throw|toss) ... away, roll back, roll ... back, rollback, start (over|again|fresh|from scratch), clean slate
    (undo|revert|scrap|discard) [<it>] [<now>] $
    git (checkout|restore) [--] (.|-f), git clean
  except: (hard reset|hard-reset|rollback) <subject_of_work>, (add|implement|write|fix|test) ... (rollback|roll back)

stash_drop_wanted: (drop*|clear*|delet*|remov*|discard*|clean*|get rid of|throw*) ... (stash|stashes), stash (drop|clear)

# Words that the phrases above are made of.

git_work: changes, edits, commit, commits, work, everything, all of it, it all, experiment, untracked

subject_of_work: |
  button*, flag*, option*, hook*, handler*, test, tests, docs, protection, guard*, detection, warning*, support, feature
  script*, logic
