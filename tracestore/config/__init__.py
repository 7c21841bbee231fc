"""A project's settings, agent files and prompt variants."""
