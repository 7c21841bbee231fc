"""The event model: traces in memory, their columns and their revisions."""
