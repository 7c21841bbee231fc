"""Files that people write: their folders, text, YAML, globs and spelling, and the check against a model."""
