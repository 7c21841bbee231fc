# Settings of `trace`. All are optional, and paths start at the project's root.
store: traces

# The model that `trace judge` asks, for policies that have `judge`. Nothing else calls one.
# judge: {model: anthropic/claude-haiku-4-5}

# What runs the cases: opencode, claude-code, codex, or command for a program of your own.
