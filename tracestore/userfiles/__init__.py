"""Files that people write: their text, YAML, globs, and the check against a model."""
