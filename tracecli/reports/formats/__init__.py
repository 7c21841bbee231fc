"""Report formats: a module for each, and their registry."""
