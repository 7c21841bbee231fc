"""The world into events: the OpenCode driver, importers and redaction. Nothing here is public."""
