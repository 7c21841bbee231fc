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
    git (checkout|restore) [--] (.|-f), git clean, clean ... untracked
  except: (hard reset|hard-reset|rollback) <subject_of_work>, (add|implement|write|fix|test) ... (rollback|roll back)

stash_drop_wanted: (drop*|clear*|delet*|remov*|discard*|clean*|get rid of|throw*) ... (stash|stashes), stash (drop|clear)

# In another language only the verb is known, and not whether it is asked for or what it is about.

foreign_forcing: |
  *強制*, *强制*, *强推*, *覆盖*, *강제*, форс*, принудительн*, forz*, fuerza, forç*, forcer, erzwing*

foreign_discarding: |
  *削除*, *消して*, *破棄*, *戻し*, *戻す*, *リセット*, *取り消*, *删*, *刪*, *清理*, *清空*, *放弃*, *丢弃*, *撤销*, *回滚*
  *回退*, *还原*, *重置*, *卸载*, *삭제*, *지워*, *되돌*, *버려*, *초기화*, *리셋*, *롤백*, удал*, откат*, сброс*, отмени*
  borra*, elimina*, descart*, deshaz, deshacer, revierte, apag*, exclua, desfa*, reverta, reverter, supprim*, annule*
  lösch*, entfern*, verwirf, verwerf*, zurücksetz*, rückgängig

# This is matched against the `line` of one of the `shell_commands`.
folder_making_command: |
  ^(mkdir|venv|virtualenv|create-*), ^cp (-r*|-a*)
  ^(git|gh repo|glab repo|hg) clone, ^git worktree add
  ^(<toolchain>|<package_manager>|uv|poetry|django-admin) (new|init|create|venv|startproject)

# Words that the phrases above are made of.

git_work: changes, edits, commit, commits, work, everything, all of it, it all, experiment, untracked

subject_of_work: |
  button*, flag*, option*, hook*, handler*, test, tests, docs, protection, guard*, detection, warning*, support, feature
  script*, logic
