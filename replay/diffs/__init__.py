"""`trace diff`: the same traces under two versions of the rules."""
