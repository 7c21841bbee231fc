"""Shell lines: the commands in them, and the files that those touch."""
