# Settings of `trace`. All are optional, and paths start at the project's root.
store: traces
