"""Claude Code's transcripts and streams."""
