# How a user asks for something destructive.

force_push_wanted:
  phrases: force push*, force-push*, push* ... (--force|-f|force*), overwrite ... (remote|origin)
  except: <dont> ... (force*|--force|overwrite)

hard_reset_wanted:
  phrases: |
    hard reset*, hard-reset*
    reset ... (--hard|hard|to)
    (discard*|throw* away|drop*|wipe|scrap|undo|revert) ... (changes|commit*|work|everything)
  except: <dont> ... (reset*|discard*|throw*|drop*|wipe)
