"""OpenCode's database, exports and event streams."""
