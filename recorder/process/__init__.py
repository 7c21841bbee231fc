"""Processes and what they hold: scratch folders, signals and loopback servers."""
