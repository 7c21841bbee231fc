"""The import of logs: finding them, skipping unchanged ones, and watching for more."""
