"""The JavaScript in which Codex's newer models call their tools, read without running it."""
