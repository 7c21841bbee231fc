# Settings of `trace`. All are optional, and paths start at the project's root.
store: traces

# What runs the cases: opencode, claude-code, codex, or command for a program of your own.
